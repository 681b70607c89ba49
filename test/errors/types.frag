#version 100
// ES converts no int to a float.
precision mediump float;

void main()
{
    float alpha = 1;
    gl_FragColor = vec4(alpha);
}
