#pragma once
// The ray march through the low deck and the heroes, with empty-space skipping. It integrates
// optical depth only. Lighting is costly, so the march records a few points, stratified over the
// opacity, at which to evaluate it.
#pragma include "density.glsl"
#pragma include "../common/depth_levels.glsl"
#pragma include "../common/camera.glsl"

uniform vec2 u_layer_span_m;  // The heights that the low deck lies between.

const float DILATION_PER_M = 0.004;

struct March {
    float depth;
    vec4 levels_m;
    vec4 points_m;
    vec4 ends;      // The opacity up to which each point stands for the cloud.
    int steps;
};

// The segment of a ray that can hold the deck or a near hero.
vec2 cloud_span(vec3 direction) {
    vec2 span_m = span_below(direction, u_layer_span_m.y);
    vec2 under_m = span_below(direction, u_layer_span_m.x);
    span_m.x = under_m.x == 0.0 ? under_m.y : span_m.x;
    // A ray that dips through the deck meets it again only beyond the horizon.
    span_m.y = under_m.x > 20.0 * acron_deck.y || direction.z < -0.03 && under_m.x > 0.0
        ? min(span_m.y, under_m.x)
        : span_m.y;
    span_m = span_m.x < span_m.y ? span_m : vec2(SKY_M, 0.0);
    for (int index = 0; index < HEROES; index++) {
        vec2 box_m = box_span(near_hero(index), direction);
        span_m = box_m.x < box_m.y ? vec2(min(span_m.x, box_m.x), max(span_m.y, box_m.y)) : span_m;
    }
    return span_m;
}

// The integral of clamp(x, 0, 1).
float ramp_area(float x) {
    float ramp = clamp(x, 0.0, 1.0);
    return 0.5 * ramp * ramp + max(x - 1.0, 0.0);
}

// The optical depths at which to record the points: each jittered within its own range of opacity.
vec4 marks_for(vec4 ends, float jitter) {
    return -log(1.0 - 0.98 * min(mix(vec4(0.0, ends.xyz), ends, 0.05 + 0.9 * jitter), 1.0));
}

March march_clouds(vec3 direction, vec2 span_m, vec2 jitter) {
    March march = March(0.0, vec4(SKY_M), vec4(0.0), vec4(1.0, 2.0, 3.0, 4.0) / LIGHT_POINTS, 0);
    vec4 marks = marks_for(march.ends, jitter.y);
    float last_m = SKY_M;
    float t_m = span_m.x, step_m = 0.0, before = -1.0;
    float stride = 0.5 + jitter.x;
    // A long lens sees finer detail, and a steep ray must not cross the deck in a stride or two.
    float angle = STEP_ANGLE * min(2.0 * length(u_ray_up), 1.0);
    float longest_m = 0.1 * acron_deck.y / (abs(direction.z) + 0.01);
    while (t_m < span_m.y && march.depth < OPAQUE_DEPTH && march.steps < MOST_STEPS) {
        // Steps grow as the budget runs out, so that a ray always reaches its end.
        float spent = float(march.steps) / MOST_STEPS;
        float least_m = max(min(NEAR_STEP_M, 4.0 + 0.08 * t_m), min(t_m * angle, longest_m))
            * (stride + 12.0 * spent * spent * spent);
        Envelope envelope;
        for (;;) {
            envelope = envelope_at(along_ray(direction, t_m));
            march.steps++;
            if (envelope.clear_m < 0.0 || t_m > span_m.y || march.steps > MOST_STEPS) break;
            // Noise nearly always erodes the outer shell, so it is safe to land a little inside.
            step_m = max(least_m, max(min(t_m * angle, longest_m), 40.0) * stride);
            t_m += envelope.clear_m + step_m;
            before = -0.3 * DENSITY_GAIN;
        }

        // Long steps would miss small clouds and thin rims, so those are dilated to make up for it.
        float dilation =
            DILATION_PER_M * min(least_m, 300.0) * (1.0 - envelope.fibrous * envelope.fibrous);
        // Density is taken as linear between samples, which hides the steps.
        float now = detailed_raw_density(envelope) + dilation, rise = now - before;
        float density =
            abs(rise) > 1e-3 ? (ramp_area(now) - ramp_area(before)) / rise : clamp(now, 0.0, 1.0);
        density = max(density, clamp(now, 0.0, 1.0) * min(step_m / 100.0, 1.0));
        float added = t_m < span_m.y ? density * step_m * full_per_m(envelope) : 0.0;
        if (added > 0.0) {
            float zero = before / (before - now);
            float from_m = t_m - step_m * (before < 0.0 ? 1.0 - zero : 1.0);
            float to_m = now < 0.0 ? t_m - step_m * (1.0 - zero) : t_m;
            // Thin cloud well in front of other cloud is lit differently, so it keeps a point.
            float opacity = 1.0 - exp(-march.depth);
            if (from_m > 1.1 * last_m + 100.0 && opacity > 0.04 && opacity < march.ends.x) {
                march.ends =
                    opacity + (1.0 - opacity) * vec4(0.0, 1.0, 2.0, 3.0) / (LIGHT_POINTS - 1);
                marks = vec4(-1.0, marks_for(march.ends, jitter.y).yzw);
            }
            last_m = to_m;
            vec4 share = clamp((marks - march.depth) / added, 0.0, 1.0);
            share = before < 0.0 ? sqrt(share) : share;
            march.points_m =
                mix(march.points_m, from_m + (to_m - from_m) * share, step(march.depth, marks));
            march.levels_m = extended_levels_m(march.levels_m, march.depth, added, from_m, to_m);
            march.depth += added;
        }
        before = now;
        step_m = max(least_m * (1.0 + march.depth),
            -now * envelope.edge_m * (SHELL_STEP / DENSITY_GAIN) * stride);
        t_m += step_m;
    }
    return march;
}
