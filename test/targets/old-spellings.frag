#version 100
// options: --target 300es
#extension GL_OES_standard_derivatives : require
#extension GL_EXT_shader_texture_lod : require
#extension GL_EXT_frag_depth : require
precision mediump float;
uniform sampler2D image;
uniform samplerCube sky;
varying vec3 direction;
void main() {
    gl_FragColor = texture2DLodEXT(image, direction.xy, 1.0) + textureCube(sky, direction, 0.5)
        + texture2DProj(image, vec3(direction.xy, 2.0)) + texture2DGradEXT(image, direction.yz, dFdx(direction.xy), dFdy(direction.xy));
    gl_FragDepthEXT = fract(direction.z);
}
