#version 430
// A shader without an entry point.
layout(local_size_x = 1) in;

void start() {}
