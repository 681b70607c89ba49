#version 450
// The two cull distance limits fold to 8.
in vec4 position;
flat out int cull;
flat out int combined;

void main()
{
    cull = gl_MaxCullDistances;
    combined = gl_MaxCombinedClipAndCullDistances;
    gl_Position = position;
    gl_CullDistance[0] = position.z;
}
