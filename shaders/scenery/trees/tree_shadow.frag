#version 330
// A tree in a shadow map, alpha-tested so that light passes between the leaves.

uniform sampler2D trees;

in vec2 v_uv;

void main() {
    if (texture(trees, v_uv).a < 0.55) discard;
}
