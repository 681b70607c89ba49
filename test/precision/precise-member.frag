// `precise` on a member of a struct protects what is stored in that member alone.
#version 450
struct Pair { precise float kept; float free; };
uniform float u, v;
out vec2 colour;

void main()
{
    Pair pair;
    pair.kept = (u * 3.0) * 5.0;
    pair.free = (v * 3.0) * 5.0;
    colour = vec2(pair.kept, pair.free);
}
