#pragma once
// Closed-form optical depths of clear air, haze, fog and widespread rain along a ray.
#pragma include "../common/camera.glsl"
#pragma include "../acron/light.glsl"

uniform vec3 u_air_per_m;   // At the site's elevation.
uniform vec3 u_haze_per_m;
uniform vec3 u_haze_layer_m;       // Two heights above the site, and the scale height past them.
uniform vec3 u_haze_layer_shares;  // Of the haze, at those two; and 1 / the camera's in the map.
uniform float u_highest_fog_m;
uniform vec4 u_rain_heights_m;  // The rain that falls everywhere is three slabs,
uniform vec3 u_rain_per_m;      // each of which thins out between one height and the next.

// Optical depths along a segment of a ray.
struct AirDepths {
    vec3 gas;  // With its haze.
    float fog;
    float rain;
};

// exp(x^2) erfc(x) for x >= 0, within 0.3% (Oldham 1968).
vec2 scaled_erfc(vec2 x) {
    vec2 root = 1.7724539 * x;
    return 2.7889 / (1.7889 * root + sqrt(root * root + 7.77796));
}

// Metres of two exponential atmospheres along a ray, each of density 1 at its `zero_m` and counted
// only above its `floor_m`. The ray's height is a parabola, so each gives a Gaussian integral.
vec2 exponential_columns_m(vec3 direction, float t_m, vec2 scale_m, vec2 zero_m, vec2 floor_m) {
    float bend = acron_curvature, start_m = acron_camera_m.z - acron_ground_m;
    vec2 to_x = inversesqrt(4.0 * bend * scale_m);
    float slope = direction.z + 2.0 * bend * t_m;
    float end_m = start_m + t_m * (direction.z + bend * t_m);
    float lowest_m = start_m - direction.z * direction.z / (4.0 * bend);
    vec2 near_slope = vec2(abs(direction.z)), far_slope = vec2(abs(slope));
#if REGIONAL_AIR
    float floor_slope = sqrt(4.0 * bend * max(floor_m.y - lowest_m, 0.0));
    near_slope.y = max(near_slope.y, floor_slope);
    far_slope.y = max(far_slope.y, floor_slope);
#endif
    vec2 near = exp((zero_m - max(floor_m, start_m)) / scale_m) * scaled_erfc(near_slope * to_x);
    vec2 far = exp((zero_m - max(floor_m, end_m)) / scale_m) * scaled_erfc(far_slope * to_x);
    vec2 dip = 2.0 * exp((zero_m - max(floor_m, lowest_m)) / scale_m);
#if REGIONAL_AIR
    dip.y *= scaled_erfc(floor_slope * to_x).y;
#endif
    vec2 sum = direction.z < 0.0 && slope > 0.0 ? dip - near - far : near - far;
    return abs(sum) * sqrt(0.25 * ACRON_PI * scale_m / bend);
}

// The columns of air and haze along a ray, in metres at the site's density.
vec2 air_columns_m(vec3 direction, float t_m) {
    const float FLOOR_M = -6000.0;  // Or a ray past the horizon would overflow.
#if REGIONAL_AIR
    vec3 layer_m = u_haze_layer_m, shares = u_haze_layer_shares;
    vec2 columns_m = exponential_columns_m(direction, t_m, vec2(AIR_SCALE_HEIGHT_M, layer_m.z),
        vec2(0.0, layer_m.y), vec2(FLOOR_M, layer_m.y));

    // Within its layer the haze changes little, so three-point Gauss quadrature is enough.
    vec2 span_m = min(span_below(direction, acron_ground_m + layer_m.y), t_m);
    vec3 at_m = span_m.x + (span_m.y - span_m.x) * vec3(0.1127, 0.5, 0.8873);
    vec3 heights_m = acron_camera_m.z - acron_ground_m
        + at_m * (direction.z + acron_drop_m(direction.xy) * at_m);
    vec3 haze = mix(mix(vec3(1.0), shares.xxx, clamp(heights_m / layer_m.x, 0.0, 1.0)), shares.yyy,
        clamp((heights_m - layer_m.x) / (layer_m.y - layer_m.x), 0.0, 1.0));
    float within_m = (span_m.y - span_m.x) * dot(haze, vec3(5.0, 8.0, 5.0) / 18.0);

    // From place to place it changes slowly, and is taken half way along what can be seen.
    float from_m = span_m.x < span_m.y ? span_m.x : 0.0;
    float seen_m = min(t_m - from_m, min(3.0 / u_haze_per_m.g, 4000.0 / (abs(direction.z) + 0.02)));
    float local = acron_air_at(direction.xy * (from_m + 0.5 * seen_m)).haze_per_m * shares.z;
    return vec2(columns_m.x, local * (within_m + shares.y * columns_m.y));
#else
    return exponential_columns_m(
        direction, t_m, vec2(AIR_SCALE_HEIGHT_M, HAZE_SCALE_HEIGHT_M), vec2(0.0), vec2(FLOOR_M));
#endif
}

vec3 gas_depth(vec3 direction, float t_m) {
    vec2 columns_m = air_columns_m(direction, t_m);
    return u_air_per_m * columns_m.x + u_haze_per_m * columns_m.y;
}

// The integral, from a height upward, of a profile that is 1 up to `full_m` and 0 from `top_m`.
vec4 slab_above_m(float z_m, vec4 full_m, vec4 top_m) {
    vec4 thinning_m = top_m - clamp(vec4(z_m), full_m, top_m);
    return max(full_m - z_m, 0.0) + 0.5 * thinning_m * thinning_m / (top_m - full_m);
}

// The means of those profiles between two heights.
vec4 slab_means(float from_m, float to_m, vec4 full_m, vec4 top_m) {
    float rise_m = abs(to_m - from_m) < 0.25 ? 0.25 : to_m - from_m;  // Or it would be 0 / 0.
    return (slab_above_m(from_m, full_m, top_m) - slab_above_m(from_m + rise_m, full_m, top_m))
        / rise_m;
}

// The optical depth of fog that varies by place, marched in growing steps.
float mapped_fog_depth(vec3 direction, float t_m) {
    vec2 span_m = min(span_below(direction, u_highest_fog_m), min(t_m, 100000.0));
    float depth = 0.0, step_m = 600.0;
    do {
        float to_m = min(span_m.x + step_m, span_m.y);
        AcronAir air = acron_air_at(direction.xy * (span_m.x + 0.5 * step_m));
        vec2 z_m = acron_camera_m.z
            + vec2(along_ray(direction, span_m.x).z, along_ray(direction, to_m).z);
        vec4 full_m = vec4(mix(acron_ground_m, air.fog_top_m, FOG_FULL_SHARE));
        float mean = slab_means(z_m.x, z_m.y, full_m, vec4(air.fog_top_m)).x;
        depth += air.fog_per_m * mean * (to_m - span_m.x);
        span_m.x = to_m;
        step_m *= 1.4;
    } while (span_m.x < span_m.y && depth < 30.0);
    return depth;
}

// The optical depths of fog and of rain along a ray.
vec2 fog_and_rain_depths(vec3 direction, float t_m) {
    t_m = min(t_m, 100000.0);  // Beyond this the ray's height is no longer nearly linear.
    vec4 means = slab_means(acron_camera_m.z, acron_camera_m.z + along_ray(direction, t_m).z,
        vec4(acron_fog.y, u_rain_heights_m.xyz), vec4(acron_fog.z, u_rain_heights_m.yzw));
    float fog = FOG_MAP == 1 ? mapped_fog_depth(direction, t_m) : acron_fog.x * means.x * t_m;
    return max(vec2(fog, dot(u_rain_per_m, means.yzw) * t_m), 0.0);
}
