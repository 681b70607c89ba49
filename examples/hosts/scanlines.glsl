#version 120
// SPDX-License-Identifier: MIT OR Apache-2.0

#pragma parameter DIM "Dim the odd rows" 0.25 0.0 1.0 0.05

varying vec2 uv;

#if defined(VERTEX)

attribute vec4 VertexCoord;
attribute vec4 TexCoord;
uniform mat4 MVPMatrix;

void main() {
    gl_Position = MVPMatrix * VertexCoord;
    uv = TexCoord.xy;
}

#elif defined(FRAGMENT)

uniform sampler2D Texture;
uniform float DIM;

void main() {
    gl_FragColor = texture2D(Texture, uv) * (1.0 - DIM * mod(floor(gl_FragCoord.y), 2.0));
}

#endif
