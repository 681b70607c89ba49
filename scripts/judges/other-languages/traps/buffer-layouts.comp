#version 430
layout(local_size_x = 2) in;
struct Cell { vec3 place; float mass; mat2 turn; bool alive; vec3 axes[2]; };
layout(std430, binding = 0) buffer Tight { float singles[5]; vec3 triples[2]; mat3 frame; Cell cells[]; };
layout(std140, binding = 1) buffer Loose { float spaced[8]; mat2 squares[8]; bvec2 flags[8]; Cell copies[8]; };
layout(std430, binding = 2, row_major) buffer Rows { mat2x3 rows[8]; };
void main() {
    uint i = gl_GlobalInvocationID.x + 4u * gl_GlobalInvocationID.y;
    copies[i] = cells[i + 8u];
    cells[i].place = frame * triples[i & 1u];
    cells[i].alive = flags[i].y != cells[i + 8u].alive;
    cells[i].turn[1] = squares[i] * vec2(singles[i % 5u], cells.length());
    squares[i][0].y = spaced[i];
    spaced[i] += cells[i].mass;
    flags[i].x = spaced[i] > 1.0;
    rows[i][1] = rows[i] * cells[i].turn[0];
    rows[i][0][i % 3u] = 7.0;
}
