#pragma once
// The low deck's envelope: the twin of acron/atmosphere/layers/low_deck.py.
#pragma include "../acron/shadow.glsl"
#pragma include "region.glsl"

uniform vec4 u_domes_m;  // Spread, the gain and bias of height, and the base's edge.
uniform float u_layer_edge_m;
uniform vec2 u_street_waves;
uniform sampler2DArray u_cloud_maps;  // The low deck's, and then the sheets'.

// The envelope over one place.
struct Column {
    float footprint_m;
    float radius_m;
    float base_edge_m;
    float stratiform;
    float base_m;  // Above the sea.
    float depth_m;
    float edge_m;
};

float edge_for(float depth_m) {
    return min(depth_m * (0.15 + depth_m / 4150.0), LAYER_EDGE_M);
}

vec4 domes_for(float spread_m, float depth_m, float stratiform) {
    float deep = edge_for(depth_m) / LAYER_EDGE_M;
    float base_edge_m = deep * LAYER_BASE_EDGE_M + stratiform * min(0.15 * depth_m, 300.0);
    spread_m -= 0.5 * LAYER_EDGE_M * (1.0 - deep);
    depth_m += 0.5 * LAYER_EDGE_M * deep;
    float level = (0.9 - 0.3 * deep) * stratiform;
    float shrink_m = min(spread_m, 0.0) * depth_m / LAYER_TALLEST_M;
    float lift_m = clamp(0.3 * spread_m, 0.0, 0.25 * depth_m) * (1.0 - level);
    float gain_m = depth_m * (1.0 - level) - lift_m;
    return vec4(spread_m, gain_m, depth_m * level + lift_m + shrink_m, base_edge_m);
}

Column with_cumulus(Column deck, vec2 cumulus_m) {
    float share = clamp(0.5 + (deck.footprint_m - cumulus_m.x) / LAYER_EDGE_M, 0.0, 1.0);
    return Column(min(deck.footprint_m, cumulus_m.x), mix(deck.radius_m, cumulus_m.y, share),
        mix(deck.base_edge_m, LAYER_BASE_EDGE_M, share), deck.stratiform * (1.0 - share),
        deck.base_m, deck.depth_m, mix(deck.edge_m, LAYER_EDGE_M, share));
}

float off_street_m(vec2 uv, float streets) {
    float aside = abs(fract(dot(uv, u_street_waves) + 0.5) - 0.5);
    return (aside - 0.5 * LAYER_STREET_SHARE / max(streets, 0.01)) * (LAYER_TILE_M / LAYER_STREETS);
}

Column column_at(vec2 offset_m) {
    vec2 uv = (offset_m + acron_layer_origin_m.xy) / LAYER_TILE_M;
    vec2 map = textureLod(u_cloud_maps, vec3(uv, 0.0), 0.0).rg;
#if DECKS
    vec4 deck = region_deck(offset_m);
    float stratiform = max(deck.w, 0.0), edge_m = edge_for(deck.z);
    vec4 domes_m = domes_for(deck.x, deck.z, stratiform);
    vec4 rest = vec4(stratiform, deck.y, deck.z + 0.5 * edge_m, edge_m);
#else
    vec4 domes_m = u_domes_m, rest = vec4(acron_deck.wxy, u_layer_edge_m);
#endif
    Column column = Column((2.0 * map.x - 1.0) * LAYER_RANGE_M - domes_m.x,
        LAYER_ASPECT * max(map.y * domes_m.y + domes_m.z, 0.0), domes_m.w, rest.x, rest.y, rest.z,
        rest.w);
#if DECKS
    float bulge_m = LAYER_TALLEST_M * (map.y - 0.2);
    column.footprint_m = max(column.footprint_m, off_street_m(uv, -deck.w) - bulge_m);
#endif
#if CUMULI
    column = with_cumulus(column, region_cumulus_m(offset_m));
#endif
    return column;
}
