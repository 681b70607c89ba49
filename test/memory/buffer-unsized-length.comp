#version 430
// The length of a buffer's last array is known only at run time.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Samples { float last; float values[]; } samples;

void main()
{
    samples.last = samples.values[samples.values.length() - 1];
}
