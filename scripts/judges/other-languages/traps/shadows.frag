#version 430
uniform sampler2DShadow flatMap;
uniform samplerCubeShadow cubeMap;
uniform sampler2DArrayShadow cascades;
in vec4 v;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
void main() {
    vec3 p = vec3(gl_FragCoord.xy / 64.0, fract(v.z));
    a = vec4(texture(flatMap, p), textureProj(flatMap, vec4(p, 1.0) * 3.0), textureLod(flatMap, p, 0.0),
             texture(cubeMap, vec4(p.xy - 0.25, 1.0, p.z)));
    b = textureGather(flatMap, p.xy + 0.003, p.z);
    b.x += 2.0 * texture(cascades, vec4(p.xy, gl_FragCoord.x * 0.09, p.z));
    b.y += 2.0 * textureOffset(flatMap, p, ivec2(1, -2));
}
