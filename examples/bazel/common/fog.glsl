vec3 fogged(vec3 colour, float depth) { return mix(vec3(0.625), colour, exp(-depth * float(FOG))); }
