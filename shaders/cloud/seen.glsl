#pragma once
// Traces and lights the cloud along a ray, and merges it by distance with what has been seen.
#pragma include "../air/lookup.glsl"
#pragma include "lighting.glsl"
#pragma include "trace.glsl"

uniform float u_cloud_range_m;

struct Seen {
    vec4 cloud;        // Premultiplied radiance, and opacity.
    vec4 levels_m;
    float weighted_m;  // Distance, weighted by opacity.
    int steps;
};

float mean_m(Seen seen) {
    return seen.cloud.a > 0.0 ? seen.weighted_m / seen.cloud.a : SKY_M;
}

// Of what has been seen and one more cloud.
vec4 levels_with(Seen seen, vec4 levels_m, float opacity) {
    return levels_m.x < seen.levels_m.x
        ? merged_levels_m(levels_m, opacity, seen.levels_m, seen.cloud.a)
        : merged_levels_m(seen.levels_m, seen.cloud.a, levels_m, opacity);
}

void add_clouds(inout Seen seen, vec2 uv, vec3 direction, vec2 span_m, vec2 jitter) {
    Trace trace = trace_clouds(direction, span_m, jitter);
    float opacity = min((1.0 - exp(-trace.depth)) / MOST_OPACITY, 1.0);
    opacity *= clamp(4.0 - 4.0 * trace.levels_m.x / u_cloud_range_m, 0.0, 1.0);

    vec3 weights = scattering_weights(dot(direction, acron_to_light));
    vec4 cloud = vec4(0.0);
    float weighted_m = 0.0, lit = 0.0, in_front = 0.0, seen_m = mean_m(seen);
    for (int point = 0; point < LIGHT_POINTS; point++) {
        float share = min(opacity, trace.ends[point]) - lit, t_m = trace.points_m[point] + 0.01;
        lit += share;
        in_front += t_m < seen_m ? share : 0.0;
        share *= t_m < seen_m ? 1.0 : 1.0 - seen.cloud.a;
        float light_jitter = 0.25 + 0.5 * fract(jitter.x + 0.38 * point);
        vec3 radiance = cloud_radiance(along_ray(direction, t_m), direction, weights, light_jitter);
        Veil veil = veil_to(uv, direction, t_m);
        cloud += share * vec4(radiance * veil.transmittance + veil.light, 1.0);
        weighted_m += share * t_m;
        if (opacity <= trace.ends[point]) break;
    }
    vec4 levels_m = DISTANT == 1 ? levels_with(seen, trace.levels_m, opacity) : trace.levels_m;
    seen = Seen(cloud + seen.cloud * (1.0 - in_front), levels_m,
        weighted_m + seen.weighted_m * (1.0 - in_front), seen.steps + trace.steps);
}

// A ray traces only those whose boxes it crosses. One that crosses none takes an empty turn, since
// a software renderer would run a whole extra one to test at the top.
void add_distant_heroes(inout Seen seen, vec2 uv, vec3 direction, float reach_m, vec2 jitter) {
    int crossed = 0;  // A bit for each.
    for (int index = 0; index < MOST_DISTANT; index++) {
        vec2 span_m = box_span(distant_hero(index), direction);
        crossed |= span_m.x < min(span_m.y, reach_m) ? 1 << index : 0;
    }
    alone = true;
    do {
        int lowest = crossed & -crossed;
        lone_hero = distant_hero(int(log2(max(lowest, 1)) + 0.5));
        vec2 span_m = box_span(lone_hero, direction);
        add_clouds(seen, uv, direction, vec2(span_m.x, min(span_m.y, reach_m)), jitter);
        crossed -= lowest;
    } while (crossed != 0);
    alone = false;
}
