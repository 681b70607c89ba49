const vec3 HAZE = vec3(0.5, 0.625, 0.75);
