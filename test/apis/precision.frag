// options: --target vulkan
#extension GL_OES_EGL_image_external : require
precision mediump float;
uniform samplerExternalOES video;
uniform sampler2D mask;
uniform highp vec2 scale;
uniform lowp vec4 tint;
varying highp vec2 uv;

void main() { gl_FragColor = texture2D(video, uv * scale) * tint + texture2D(mask, uv).a; }
