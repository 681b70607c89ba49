#version 330
// The shader's own #error, reached through a macro from the options.
// options: -D LIGHTS=9
#if LIGHTS > 8
#error too many lights
#endif
void main() {}
