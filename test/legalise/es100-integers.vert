// With no version line this is ES 1.00, which has none of the shifts and masks that LLVM makes of these.
attribute highp vec2 cell;
varying vec4 parts;

void main()
{
    int i = int(abs(cell.x) * 100.0), j = int(cell.y * 50.0);
    parts = vec4(i * 8, i - i / 4 * 4, j * 2 + 1, -j - 1);
    gl_Position = vec4(cell, 0.0, 1.0);
}
