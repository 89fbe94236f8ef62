#version 330
// Only depth is kept.

void main() {}
