#pragma once
// Depth levels: a four-point curve of optical depth against distance, like a deep shadow map's, so
// that an object at any distance gets its share of a ray's cloud or rain. `levels_m` holds the
// distance at which that begins, and those at which it reaches each of LEVEL_DEPTHS or else ends.

const float OPAQUE_DEPTH = 4.6, MOST_OPACITY = 0.99;  // MOST_OPACITY is 1 - exp(-OPAQUE_DEPTH).
const vec3 LEVEL_DEPTHS = vec3(0.25, 1.1, OPAQUE_DEPTH);

// The levels after a segment of uniform extinction is added behind the optical depth `before`.
vec4 extended_levels_m(vec4 levels_m, float before, float added, float from_m, float to_m) {
    vec3 reached_m = from_m + (to_m - from_m) * clamp((LEVEL_DEPTHS - before) / added, 0.0, 1.0);
    return vec4(min(levels_m.x, from_m), mix(levels_m.yzw, reached_m, step(before, LEVEL_DEPTHS)));
}

// The optical depth in front of a distance, given the whole ray's opacity. It grows linearly from
// one level to the next, and on past the last if that is opaque.
float depth_before(vec4 levels_m, float opacity, float t_m) {
    vec3 depths = min(LEVEL_DEPTHS, -log(1.0 - MOST_OPACITY * opacity));
    vec3 crossed = (t_m - levels_m.xyz) / (max(levels_m.yzw - levels_m.xyz, 0.0) + 0.5);
    crossed = clamp(crossed, vec3(0.0), vec3(1.0, 1.0, opacity < 0.999 ? 1.0 : 20.0));
    return dot(crossed, depths - vec3(0.0, depths.xy));
}

// The levels of one cloud in front of another.
vec4 merged_levels_m(vec4 near_m, float near_opacity, vec4 far_m, float far_opacity) {
    const vec3 OPACITIES = vec3(0.22, 0.67, 0.98);
    // A faint near cloud would otherwise spread the far cloud's front all over the gap between
    // them.
    float front = near_opacity / min(near_opacity + far_opacity + 1e-9, OPACITIES.x);
    vec4 near = vec4(min(front, 1.0), step(OPACITIES, vec3(near_opacity)));
    vec4 levels_m = mix(far_m, near_m, far_opacity > 0.0 ? near : vec4(1.0));
    levels_m.y = max(levels_m.x, levels_m.y);
    levels_m.z = max(levels_m.y, levels_m.z);
    return vec4(levels_m.xyz, max(levels_m.z, levels_m.w));
}
