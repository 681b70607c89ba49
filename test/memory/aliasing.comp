#version 310 es
// Two buffers may be one, so the second load stays. A volatile member is read each time.
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer Source { int source; volatile int clock; };
layout(std430, binding = 1) writeonly buffer Target { int first; int second; };

void main()
{
    first = source + 1;
    second = source + clock - clock;
}
