#version 100
// An external image keeps its extension.
#extension GL_OES_EGL_image_external : require
precision mediump float;
uniform samplerExternalOES camera;
varying vec2 uv;

void main()
{
    gl_FragColor = texture2D(camera, uv).bgra;
}
