#version 330
// Without optimisation, functions and their parameters stay. A macro comes from the options.
// options: -O0 -D GAIN=3.0
#ifndef GAIN
#define GAIN 1.0
#endif
in float x;
out float result;

void amplify(inout float level) { level *= GAIN; }

void main()
{
    float level = x;
    amplify(level);
    result = level;
}
