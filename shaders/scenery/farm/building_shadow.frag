#version 330
// A building in a shadow map, which keeps only depth.

void main() {}
