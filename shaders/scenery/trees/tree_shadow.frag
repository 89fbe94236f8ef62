#version 330
// Light passes between the leaves.

uniform sampler2D trees;

in vec2 v_uv;

void main() {
    if (texture(trees, v_uv).a < 0.55) discard;
}
