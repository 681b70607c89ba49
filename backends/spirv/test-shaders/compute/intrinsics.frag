#version 450
#extension GL_EXT_spirv_intrinsics : require
// Stencil export, two built-ins and four instructions, all by their numbers.
spirv_execution_mode(extensions = ["SPV_EXT_shader_stencil_export"], capabilities = [5013], 5027);
spirv_decorate(11, 5014) out int stencil;
spirv_decorate(11, 15) in vec4 window;

spirv_instruction(id = 81) float lane(vec4 whole, spirv_literal int which);
spirv_instruction(id = 81) int lane(ivec2 whole, spirv_literal int which);
spirv_instruction(id = 62) void put(spirv_by_reference float place, float value);
spirv_instruction(set = "GLSL.std.450", id = 35) float split(float value, spirv_by_reference float whole);
spirv_instruction(id = 207) float slope(float value);

layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    float whole = 7.0, held[2];
    float part = split(tint.x, whole);
    held[1] = 2.0;
    float before = held[1];
    put(held[1], whole);
    float steep = slope(tint.y);
    colour = vec4(part, before + held[1], lane(tint, 2), 0.0);
    if (window.x > 2.0) colour.w = steep;
    stencil = lane(ivec2(window.xy), 1);
}
