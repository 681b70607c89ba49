#version 100
// A discard inside a function ends the whole shader.
precision mediump float;
uniform sampler2D leaves;
varying vec2 uv;

void clip(float alpha)
{
    if (alpha < 0.5)
        discard;
}

void main()
{
    vec4 texel = texture2D(leaves, uv);
    clip(texel.a);
    gl_FragColor = texel;
}
