// An `out` argument that needs converting is chosen before the call, as any other is.
#version 330
uniform int start;
out vec4 colour;

int take(inout int index, out int amount)
{
    amount = 4;
    index = 0;
    return 7;
}

void main()
{
    vec4 value = vec4(0.0);
    int index = 1;
    int taken = take(index, value[index]);
    int tempArg, later = 2;
    take(later, tempArg), value[later] = float(tempArg + start);
    colour = value + vec4(0.0, 0.0, 0.0, taken);
}
