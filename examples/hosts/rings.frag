void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 centred = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float wave = sin(20.0 * length(centred) - iTime);
    fragColor = vec4(vec3(0.5 + 0.5 * wave), 1.0);
}
