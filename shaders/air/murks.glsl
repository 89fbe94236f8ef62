#pragma once
// Effect volumes that lower the visibility: upright cylinders and boxes of even murk.
#pragma include "shafts.glsl"

uniform vec4 u_murk_axes[4];    // From an offset's xy to the footprint's own frame.
uniform vec4 u_murk_place[4];   // The camera in that frame (xy), and the lowest and highest level.
uniform vec2 u_murk_filling[4]; // Extinction, and 1 for a box.

// Where a ray is over the footprint: the unit circle, or the square round it.
vec2 footprint_span(vec2 from, vec2 along, bool square) {
    float speed = dot(along, along) + 1e-20, nearest = -dot(from, along) / speed;
    vec2 miss = from + along * nearest;
    float half_chord = sqrt(max(1.0 - dot(miss, miss), 0.0) / speed);
    vec2 box = acron_cube_span(vec3(0.5 + 0.5 * from, 0.5), vec3(0.5 * along, 0.0));
    return square ? box : nearest + vec2(-half_chord, half_chord);
}

void cross_murks(inout Shafts shafts, vec3 direction) {
    for (int murk = 0; murk < u_murk_place.length(); murk++) {
        vec4 place = u_murk_place[murk];
        float per_m = u_murk_filling[murk].x, deep_m = max(place.w - place.z, 1.0);
        vec2 along = direction.xy * mat2(u_murk_axes[murk]);
        vec2 span_m = footprint_span(place.xy, along, u_murk_filling[murk].y > 0.0);
        vec2 below_m = span_below(direction, place.w), under_m = span_below(direction, place.z);
        below_m = under_m.x == 0.0 ? vec2(under_m.y, below_m.y) : min(below_m, under_m.x);
        float from_m = min(max(span_m.x, below_m.x), 200000.0);
        float length_m = max(min(span_m.y, below_m.y) - from_m, 0.0);

        // From outside, a ray that only grazes it meets ragged wisps, and not a wall.
        vec3 middle_m = along_ray(direction, from_m + 0.5 * min(length_m, 20000.0));
        vec2 inner = place.xy + middle_m.xy * mat2(u_murk_axes[murk]);
        float out_share =
            u_murk_filling[murk].y > 0.0 ? max(abs(inner.x), abs(inner.y)) : length(inner);
        float up_share = (acron_camera_m.z + middle_m.z - place.z) / deep_m;
        float wisp = noise_at(vec3(0.45 * inner, 0.12 * up_share)).r;
        float body = smoothstep(0.0, 0.35, 1.0 - out_share - 0.25 * wisp)
            * smoothstep(0.0, 0.45, 1.0 - up_share - 0.3 * wisp);
        per_m *= mix(1.0, body * body, min(from_m / deep_m, 1.0));

        // What lies deeper than the eye can see would only skew the curve that stands for it.
        length_m = min(length_m, 8.0 / (per_m + 1e-9));
        float seen_m = min(from_m + 0.3 * length_m, 200000.0);
        vec3 at_m = along_ray(direction, seen_m);
        vec3 beam = acron_key_light_at(at_m) * acron_beam(cached_light_depth(at_m, NO_HERO));
        vec3 light = acron_deck_light * acron_ground_at(at_m.xy).daylight * (0.9 / ACRON_PI)
            + beam * (0.06 + 0.1 * max(acron_to_light.z, 0.0));
        gather(shafts, per_m * length_m, from_m, length_m, light * (0.9 + 0.2 * wisp), 0.0);
    }
}
