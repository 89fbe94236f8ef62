#pragma once
// Rain shafts: a ray march through rain and snow that fall only in places.
#pragma include "precipitation.glsl"
#pragma include "../common/camera.glsl"
#pragma include "../common/depth_levels.glsl"
#pragma include "../common/phase.glsl"
#pragma include "../cloud/heroes.glsl"
#pragma include "../cloud/noise.glsl"

uniform vec4 u_shafts[16];  // Bounding circles (xy, radius), nearest first.
uniform vec4 u_rain_drift;  // The slant (xy), the distance fallen, and the widespread rain rate.
uniform float u_rain_top_m;
// mm/h on the ground and at the cloud's base, daylight, and that base. Then the height where
// the rain begins to form, and how much higher than at the camera it melts.
uniform sampler2DArray u_rain_map;

struct ShaftSum {
    float transmittance;
    vec3 light;
    float sunlit;   // The opacity of rain that the beam reaches.
    float seen_m;   // Distance, weighted by opacity.
    float depth;
    vec4 levels_m;
};

// Adds a segment of uniform rain, with its optical depth, its radiance and its sunlit share.
void accumulate(
    inout ShaftSum shafts, float depth, float from_m, float length_m, vec3 light, float lit
) {
    float weight = shafts.transmittance * (1.0 - exp(-depth)), t_m = from_m + 0.5 * length_m;
    shafts.transmittance -= weight;
    shafts.light += weight * light;
    shafts.sunlit += weight * lit;
    shafts.seen_m += weight * t_m;
    if (depth > 0.0) {
        vec4 levels_m =
            extended_levels_m(shafts.levels_m, shafts.depth, depth, from_m, from_m + length_m);
        // A trace of rain moves the front and the end only in proportion, or they would flicker.
        float moved = min(depth / min(shafts.depth + depth, 0.002), 1.0);
        shafts.levels_m = vec4(mix(from_m, shafts.levels_m.x, min(shafts.depth / 0.02, 1.0)),
            mix(shafts.levels_m.yzw, levels_m.yzw, moved));
    }
    shafts.depth += depth;
}

// `chord_m` is the ray's segment within a shaft's circle, and `span_m` the part under the cloud.
// Steps divide the chord, so that rays one above another meet the same curtains.
void march_shaft(inout ShaftSum shafts, vec3 direction, vec2 chord_m, vec2 span_m, vec2 middle_m) {
    float glow = 0.1 + 0.25 * henyey_greenstein(dot(direction, acron_to_light), 0.65);
    vec3 beam = acron_key_light_at(along_ray(direction, span_m.x)) * glow / (4.0 * ACRON_PI);
    const int STEPS = SHAFT_STEPS * (1 + 2 * WIDE_RAIN);
    float from_m = span_m.x;
    for (int i = 1; i <= STEPS; i++) {
        // Steps lengthen along the ray, since near rain hides far rain.
        float share = float(i) / STEPS;
        share *= WIDE_RAIN == 1 ? 0.05 + 0.95 * share * share : 0.4 + 0.6 * share;
        float to_m = max(min(mix(chord_m.x, chord_m.y, share), span_m.y), from_m);
        float t_m = 0.5 * (from_m + to_m), step_m = to_m - from_m;
        from_m = to_m;
        vec3 at_m = along_ray(direction, t_m);
        float z_m = acron_camera_m.z + at_m.z, height_m = z_m - acron_ground_m;
        vec2 uv = acron_ground_uv(at_m.xy);
        vec4 map = textureLod(u_rain_map, vec3(uv, 0.0), 0.0);
        vec2 levels_m = WIDE_RAIN == 1 ? textureLod(u_rain_map, vec3(uv, 1.0), 0.0).xy
                                       : vec2(map.w + CELL_RAIN_FORMS_M, 0.0);

        // Rain comes in slanting curtains, which average 1. Close by, it is just as it is sampled.
        vec2 lands_m = at_m.xy + u_rain_drift.xy * clamp(height_m, 0.0, 2000.0);
        vec3 uvw =
            vec3((lands_m - middle_m) / (LAYER_TILE_M / 9.0), (z_m + u_rain_drift.z) / 60000.0);
        float curtain = noise_at(uvw).r, far = smoothstep(500.0, 4000.0, t_m);
        // Virga hangs lowest where the curtains are thickest.
        float risen = clamp(height_m / max(map.w - acron_ground_m, 1.0), 0.0, 1.0);
        risen = mix(risen, smoothstep(0.55 - 0.6 * curtain, 0.95 - 0.3 * curtain, risen), far);
        float formed = clamp((levels_m.x - z_m) / (levels_m.x - map.w), 0.0, 1.0);
        float rain_mm_h = mix(map.x, map.y, risen) * formed, snow = snow_share_at(z_m - levels_m.y);
        // Light rain is the patchiest.
        float patchy = far * (1.0 - 0.4 * WIDE_RAIN) / (1.0 + 0.01 * rain_mm_h);
        float thick = curtain * curtain * curtain;
        float per_m = precipitation_per_m(rain_mm_h + u_rain_drift.w, snow)
            - precipitation_per_m(u_rain_drift.w, snow);
        float depth = step_m * mix(1.0, 7.0 * thick * thick, patchy) * max(per_m, 0.0);

        float lit = acron_beam(cached_light_depth(at_m, NO_HERO) + acron_sheet_depth(at_m));
        vec3 light = acron_deck_light * map.z * ((0.4 + 0.5 * sqrt(thick)) / ACRON_PI) + beam * lit;
        accumulate(shafts, depth, to_m - step_m, step_m, light, lit);
        if (from_m >= span_m.y) break;
    }
}

ShaftSum march_shafts(vec3 direction) {
    ShaftSum shafts = ShaftSum(1.0, vec3(0.0), 0.0, 0.0, 0.0, vec4(0.0));
    vec2 low_m = span_below(direction, u_rain_top_m);
    low_m.y = min(low_m.y, span_below(direction, u_lowest_m).x);
#if WIDE_RAIN
    // It may rain anywhere on the map, storms' shafts included.
    vec2 chord_m = vec2(0.0, 0.5 / acron_ground_frame.z);
    march_shaft(shafts, direction, chord_m, min(low_m, chord_m.y), -acron_layer_origin_m);
#else
    float level = max(dot(direction.xy, direction.xy), 1e-8);
    for (int shaft = 0; shaft < HEROES + DISTANT * MOST_DISTANT; shaft++) {
        vec3 circle_m = u_shafts[shaft].xyz;
        float nearest_m = dot(circle_m.xy, direction.xy) / level;
        float miss_m = length(direction.xy * nearest_m - circle_m.xy);
        float half_m = sqrt(max(circle_m.z * circle_m.z - miss_m * miss_m, 0.0) / level);
        vec2 chord_m = max(nearest_m + vec2(-half_m, half_m), 0.0);
        vec2 span_m = vec2(max(low_m.x, chord_m.x), min(low_m.y, chord_m.y));
        march_shaft(shafts, direction, chord_m, min(span_m, 200000.0), circle_m.xy);
        low_m.x = span_m.x < span_m.y ? span_m.y : low_m.x;  // Where circles overlap, count once.
    }
#endif
    return shafts;
}
