#pragma once
// The low deck's envelope: the twin of acron/atmosphere/layer.py.
#pragma include "../acron/shadow.glsl"
#pragma include "region.glsl"

uniform vec4 u_domes_m;  // Spread, the gain and bias of height, and the base's edge.
uniform sampler2D u_layer_map;

// The envelope over one place.
struct Column {
    float footprint_m;
    float radius_m;
    float base_edge_m;
    float stratiform;
    float base_m;  // Above the sea.
    float depth_m;
};

vec4 domes_for(float spread_m, float depth_m, float stratiform) {
    float base_edge_m = LAYER_BASE_EDGE_M + stratiform * min(0.15 * depth_m, 300.0);
    depth_m += 0.5 * LAYER_EDGE_M;
    float level = 0.6 * stratiform, shrink_m = min(spread_m, 0.0) * depth_m / LAYER_TALLEST_M;
    float lift_m = clamp(0.3 * spread_m, 0.0, 0.25 * depth_m) * (1.0 - level);
    float gain_m = depth_m * (1.0 - level) - lift_m;
    return vec4(spread_m, gain_m, depth_m * level + lift_m + shrink_m, base_edge_m);
}

Column with_heap(Column deck, vec2 heap_m) {
    float share = clamp(0.5 + (deck.footprint_m - heap_m.x) / LAYER_EDGE_M, 0.0, 1.0);
    return Column(min(deck.footprint_m, heap_m.x), mix(deck.radius_m, heap_m.y, share),
        mix(deck.base_edge_m, LAYER_BASE_EDGE_M, share), deck.stratiform * (1.0 - share),
        deck.base_m, deck.depth_m);
}

Column column_at(vec2 offset_m) {
    vec2 map = textureLod(u_layer_map, (offset_m + acron_layer_origin_m.xy) / LAYER_TILE_M, 0.0).rg;
#if DECKS
    vec4 deck = region_deck(offset_m), domes_m = domes_for(deck.x, deck.z, deck.w);
    vec3 rest = vec3(deck.w, deck.y, deck.z + 0.5 * LAYER_EDGE_M);
#else
    vec4 domes_m = u_domes_m;
    vec3 rest = acron_deck.wxy;
#endif
    Column column = Column((2.0 * map.x - 1.0) * LAYER_RANGE_M - domes_m.x,
        LAYER_ASPECT * max(map.y * domes_m.y + domes_m.z, 0.0), domes_m.w, rest.x, rest.y, rest.z);
#if HEAPS
    column = with_heap(column, region_heap_m(offset_m));
#endif
    return column;
}
