// Shadow mapping. For each point of the ground, a map holds the height of its highest occluder.

const float TALLEST_M = 40.0;

// Where a point's shadow falls, from -1 to 1 over the map, and its depth. `point_m` is east and
// north of the map's middle, and up from the ground. `light_slope` is the light's horizontal offset
// for each metre up.
vec3 shadow_coords(vec3 point_m, float reach_m, vec2 light_slope) {
    return vec3((point_m.xy - point_m.z * light_slope) / reach_m, 0.9 - point_m.z / TALLEST_M);
}

// The share of direct light that arrives. Shadows fade out towards the edge of the map.
float shadow_factor(sampler2DShadow map, vec3 point_m, float reach_m, vec2 light_slope) {
    vec3 coords = shadow_coords(point_m, reach_m, light_slope);
    float lit = texture(map, 0.5 * coords + 0.5);
    return max(lit, min(10.0 * max(abs(coords.x), abs(coords.y)) - 9.0, 1.0));
}
