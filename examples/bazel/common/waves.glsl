float height(vec2 at) {
    float sum = 0.0;
    for (int i = 1; i <= WAVES; ++i) sum += sin(at.x * float(i) + at.y) / float(i);
    return sum;
}
