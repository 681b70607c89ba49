#version 330
// Each is a keyword, a type or a function in WGSL, HLSL or Metal.
struct array { float f32; vec2 float2; };
uniform array ref, let;
uniform float select, lerp, frac, cbuffer, _, kernel, saturate, main_;
uniform sampler2D Texture2D, Texture2D_sampler;
layout(std140) uniform var { vec4 register, loop; } self;
in vec2 fn, point, vec4f;
out vec4 fragment;
float mul(float target, float line) { return mix(target, line, fract(frac)) + clamp(saturate, 0.0, 1.0); }
void main() {
    float i32 = mul(ref.f32, let.f32), alias = fn.x > 0.5 ? select : lerp;
    vec2 matrix = ref.float2 * cbuffer + point * _ + vec4f * kernel;
    fragment = vec4(i32, alias + main_, matrix) + self.register * self.loop;
    fragment += textureLod(Texture2D, fn, 0.0) - textureLod(Texture2D_sampler, fn, 0.0);
}
