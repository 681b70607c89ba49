#version 100
// The pragma that makes every output invariant survives.
#pragma STDGL invariant(all)
attribute vec4 position;
varying float depth;

void main()
{
    depth = position.z / position.w;
    gl_Position = position;
}
