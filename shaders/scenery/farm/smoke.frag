#version 330
// A soft, ragged puff of smoke, with premultiplied alpha.

uniform sampler2D mottle;

in vec2 v_corner;
in vec2 v_texture;
in vec4 v_colour;
out vec4 o_colour;

void main() {
    float body = max(1.0 - dot(v_corner, v_corner), 0.0);
    float wisps = max(body + 3.2 * (texture(mottle, v_texture).r - 0.5), 0.0);
    float opacity = 1.0 - exp(-v_colour.a * body * wisps);
    if (opacity < 0.001) discard;
    o_colour = vec4(v_colour.rgb, 1.0) * opacity;
}
