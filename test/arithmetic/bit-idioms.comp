// LLVM turns these into counts of bits and vectors of narrow lanes, which must be turned back.
#version 430
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { ivec2 pair; uint word; bool answers[4]; };

void main()
{
    answers[0] = ((pair.xyyy << 16) >> 16).x <= -2;
    answers[1] = (word & (word - 1u)) == 0u;
    answers[2] = word != 0u && (word & (word - 1u)) == 0u;
}
