#version 330
flat in ivec2 cell;
noperspective in vec2 screen;
centroid in float inner;
layout(location = 0) out vec4 place;
layout(location = 2) out vec4 fed;
void main() {
    place = gl_FragCoord;
    fed = vec4(screen, inner, gl_FrontFacing ? cell.x : -cell.y - 1);
    if (screen.x > 0.6) discard;
    gl_FragDepth = 1.0 - gl_FragCoord.z * 0.5;
}
