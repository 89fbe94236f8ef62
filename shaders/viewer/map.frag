#version 330
// The map's image with round corners, and on it an arrowhead for the camera.
#pragma include "rounded.glsl"

uniform sampler2D p3d_Texture0;
uniform vec4 tint;
uniform vec2 size_px;
uniform float radius_px;
uniform vec4 marker;  // pixels from the top left; then which way it points, east and north

in vec2 v_uv;

out vec4 o_colour;

void main() {
    vec2 from_top = vec2(v_uv.x, 1.0 - v_uv.y);
    vec2 offset_px = (from_top * size_px - marker.xy) * vec2(1.0, -1.0);
    float ahead_px = dot(offset_px, marker.zw);
    float aside_px = abs(dot(offset_px, vec2(marker.w, -marker.z)));
    float flank_px = 0.92 * aside_px + 0.39 * (ahead_px - 1.3 * radius_px);
    float notch_px = -0.45 * aside_px - 0.89 * (ahead_px + 0.45 * radius_px);
    float outside_px = max(flank_px, notch_px);

    vec3 colour = texture(p3d_Texture0, from_top).rgb;
    colour *= 1.0 - 0.85 * clamp(1.8 - outside_px, 0.0, 1.0);
    colour = mix(colour, tint.rgb, clamp(0.5 - outside_px, 0.0, 1.0));
    o_colour = vec4(colour, tint.a * rounded_coverage(v_uv, size_px, radius_px));
}
