// The air pass, at low resolution: volumetric shadows (crepuscular rays) and rain shafts along each
// ray. It ignores the scene's depth, so it cannot leave halos round geometry.
#pragma include "aerial_perspective.glsl"
#pragma include "rain_shafts.glsl"

uniform float u_cloud_top_m;

in vec2 v_uv;
layout(location = 0) out vec4 o_sunlit;
layout(location = 1) out vec4 o_shaded;
layout(location = 2) out vec4 o_shaft_levels;
layout(location = 3) out vec4 o_shaft_light;
layout(location = 4) out vec4 o_shaft_sunlit;  // The opacity of rain that the beam reaches.

// The mean over a segment of the ray of the direct light, and of the daylight left in shadow.
vec2 mean_light(vec3 direction, float from_m, float to_m) {
    // Even in a cloud's shadow the air is lit by the open sky round about, but that light does
    // not share the beam's bright forward lobe.
    float open = 0.45 * (0.4 + 0.6 * smoothstep(0.0, 0.4, acron_to_light.z))
        * (1.0 - acron_deck.z * acron_deck.z);
    open /= max(henyey_greenstein(dot(direction, acron_to_light), 0.6), 0.5) * 2.0;
    vec2 sum = vec2(0.0);
    float total = 1e-9, transmittance = 1.0, step_m = (to_m - from_m) / AIR_STEPS;
    for (int i = 0; i < AIR_STEPS; i++) {
        vec3 at_m = along_ray(direction, from_m + (i + 0.5) * step_m);
        float z_m = acron_camera_m.z + at_m.z, height_m = max(z_m - acron_ground_m, 0.0);
        float depth = step_m * (u_air_per_m.g * exp(-height_m / AIR_SCALE_HEIGHT_M)
            + u_haze_per_m.g * exp(-height_m / HAZE_SCALE_HEIGHT_M));
        float weight = transmittance * depth / (1.0 + depth);
        transmittance -= weight;
        float daylight = mix(
            acron_ground_at(at_m.xy).daylight, 1.0, smoothstep(0.0, 5000.0, z_m - acron_deck.x));
        float beam = mix(acron_beam(cached_light_depth(at_m, NO_HERO)), 1.0, open * daylight)
            * acron_through_sheets(z_m) * acron_beam(acron_sheet_depth(at_m));
        sum += weight * vec2(beam, (1.0 - beam) * daylight);
        total += weight;
    }
    return sum / total;
}

void find_shadows(vec3 direction) {
    float ground_m = span_below(direction, min(acron_ground_m, acron_camera_m.z - 1.0)).x;
    vec2 low_m = min(span_below(direction, u_cloud_top_m), ground_m);
    float from_m = low_m.x, before = exp(-gas_depth(direction, from_m).g);
    vec2 sum = vec2(0.0);  // Direct light lost to shadow, and diffuse light gained there.
    for (int knot = 0; knot < 4; knot++) {
        float end_m = min(knot < 3 ? KNOTS_M[knot] : SKY_M, ground_m);
        float to_m = clamp(end_m, low_m.x, low_m.y);
        float after = exp(-gas_depth(direction, to_m).g);
        // In fog, the nearest knot is of the little air that can be seen.
        float seen_m = knot == 0 && acron_camera_m.z < acron_fog.z
            ? 3.0 / (acron_fog.x + 1e-9) : KNOTS_M.w;
        vec2 light = mean_light(direction, from_m, min(to_m, from_m + seen_m));
        sum += max(before - after, 0.0) * vec2(1.0 - light.x, light.y);
        float opacity = max(1.0 - exp(-gas_depth(direction, end_m).g), 1e-6);
        o_sunlit[knot] = max(1.0 - sum.x / opacity, 0.0);
        o_shaded[knot] = min(sum.y / opacity, 1.0);
        from_m = to_m;
        before = after;
    }
}

// Seen from above, fog's top is gently billowed: lighter on the slopes that face the light.
void shade_fog_top(vec3 direction) {
    float t_m = span_below(direction, acron_fog.z).x;
    vec2 uv = (acron_layer_origin_m + direction.xy * t_m) / (2.0 * LAYER_NOISE_TILE_M);
    vec3 uvw = vec3(uv, dot(uv, 2.0 * LAYER_NOISE_TILT));
    float slope =
        noise_at(uvw).g - noise_at(uvw + 0.03 * acron_to_light).g;
    float seen =
        min(acron_fog.x * 200.0, 1.0) * min(t_m / 300.0, 1.0) * smoothstep(0.03, 0.2, -direction.z);
    o_sunlit *= 1.0 + 0.3 * slope * seen;
}

void find_shafts(vec3 direction) {
    ShaftSum shafts = march_shafts(direction);
    float opacity = 1.0 - shafts.transmittance, seen_m = shafts.seen_m / max(opacity, 1e-6) + 1.0;
    AerialPerspective aerial =
        background_perspective(direction, seen_m, AirShadow(o_sunlit, o_shaded));
    float shown = min(opacity / MOST_OPACITY, 1.0);
    o_shaft_light = shown
        * vec4(shafts.light / max(opacity, 1e-6) * aerial.transmittance + aerial.inscatter, 1.0);
    o_shaft_levels = 0.001 * shown * shafts.levels_m;
    o_shaft_sunlit = vec4(shafts.sunlit * aerial.transmittance.g);
}

void main() {
    vec3 direction = normalize(lens_ray(v_uv));
    find_shadows(direction);
    shade_fog_top(direction);
#if SHAFTS
    find_shafts(direction);
#else
    o_shaft_levels = o_shaft_light = o_shaft_sunlit = vec4(0.0);
#endif
}
