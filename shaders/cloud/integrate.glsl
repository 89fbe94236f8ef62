#pragma once
// Marches and lights the cloud along a ray, and merges it by distance into the ray's running sum.
#pragma include "../air/lookup.glsl"
#pragma include "lighting.glsl"
#pragma include "ray_march.glsl"

uniform float u_cloud_range_m;

struct CloudSum {
    vec4 cloud;        // Premultiplied radiance, and opacity.
    vec4 levels_m;
    float weighted_m;  // Distance, weighted by opacity.
    int steps;
};

float mean_m(CloudSum sum) {
    return sum.cloud.a > 0.0 ? sum.weighted_m / sum.cloud.a : SKY_M;
}

// The depth levels of the sum with one more cloud added.
vec4 levels_with(CloudSum sum, vec4 levels_m, float opacity) {
    return levels_m.x < sum.levels_m.x
        ? merged_levels_m(levels_m, opacity, sum.levels_m, sum.cloud.a)
        : merged_levels_m(sum.levels_m, sum.cloud.a, levels_m, opacity);
}

void add_clouds(inout CloudSum sum, vec2 uv, vec3 direction, vec2 span_m, vec2 jitter) {
    March march = march_clouds(direction, span_m, jitter);
    float opacity = min((1.0 - exp(-march.depth)) / MOST_OPACITY, 1.0);
    opacity *= clamp(4.0 - 4.0 * march.levels_m.x / u_cloud_range_m, 0.0, 1.0);

    vec3 weights = scattering_weights(dot(direction, acron_to_light));
    vec4 cloud = vec4(0.0);
    float weighted_m = 0.0, lit = 0.0, in_front = 0.0, sum_m = mean_m(sum);
    for (int point = 0; point < LIGHT_POINTS; point++) {
        float share = min(opacity, march.ends[point]) - lit, t_m = march.points_m[point] + 0.01;
        lit += share;
        in_front += t_m < sum_m ? share : 0.0;
        share *= t_m < sum_m ? 1.0 : 1.0 - sum.cloud.a;
        float light_jitter = 0.25 + 0.5 * fract(jitter.x + 0.38 * point);
        vec3 radiance = cloud_radiance(along_ray(direction, t_m), direction, weights, light_jitter);
        AerialPerspective aerial = aerial_perspective(uv, direction, t_m);
        cloud += share * vec4(radiance * aerial.transmittance + aerial.inscatter, 1.0);
        weighted_m += share * t_m;
        if (opacity <= march.ends[point]) break;
    }
    vec4 levels_m = DISTANT == 1 ? levels_with(sum, march.levels_m, opacity) : march.levels_m;
    sum = CloudSum(cloud + sum.cloud * (1.0 - in_front), levels_m,
        weighted_m + sum.weighted_m * (1.0 - in_front), sum.steps + march.steps);
}

// Marches only the distant heroes whose boxes the ray crosses. A ray that crosses none runs one
// empty iteration, since a software renderer would run a whole extra one to test at the top.
void add_distant_heroes(inout CloudSum sum, vec2 uv, vec3 direction, float reach_m, vec2 jitter) {
    int crossed = 0;  // A bit for each.
    for (int index = 0; index < MOST_DISTANT; index++) {
        vec2 span_m = box_span(distant_hero(index), direction);
        crossed |= span_m.x < min(span_m.y, reach_m) ? 1 << index : 0;
    }
    is_isolated = true;
    do {
        int lowest = crossed & -crossed;
        isolated_hero = distant_hero(int(log2(max(lowest, 1)) + 0.5));
        vec2 span_m = box_span(isolated_hero, direction);
        add_clouds(sum, uv, direction, vec2(span_m.x, min(span_m.y, reach_m)), jitter);
        crossed -= lowest;
    } while (crossed != 0);
    is_isolated = false;
}
