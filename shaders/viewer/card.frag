#version 330
// A rectangle with round corners.
#pragma include "rounded.glsl"

uniform vec4 tint;
uniform vec2 size_px;
uniform float radius_px;

in vec2 v_uv;

out vec4 o_colour;

void main() {
    o_colour = vec4(tint.rgb, tint.a * rounded_coverage(v_uv, size_px, radius_px));
}
