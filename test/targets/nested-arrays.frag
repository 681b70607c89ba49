#version 430
// options: --target 300es
in vec4 value;
out vec4 colour;
const float kernel[2][3] = {{1, 2, 3}, {4, 5, 6}};
void main() {
    int row = int(abs(value.x) * 8.0) & 1, column = int(abs(value.y) * 9.0) % 3;
    float grid[2][3] = kernel;
    grid[row] = float[](value.x, value.y, value.z);
    grid[1 - row][column] = value.w;
    colour = vec4(grid[0][column], grid[1][2], kernel[row][column], grid[row] == kernel[0]);
}
