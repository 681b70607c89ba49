#version 100
// WebGL 1 lets a fragment shader index uniforms only by expressions of constants and loop counters.
precision mediump float;
uniform vec4 lights[64];
varying vec3 normal;

void main()
{
    float sum = 0.0;
    for (int i = 0; i < 32; i++)
        sum += max(dot(normal, lights[2 * i].xyz), 0.0) * pow(abs(lights[2 * i + 1].w), normal.z);
    gl_FragColor = vec4(sum);
}
