#pragma once
// Cloud that differs from place to place, from the maps of acron/render/clouds/layer_maps.py.

uniform vec2 u_region_m;  // The camera, from the maps' centre.
uniform sampler2D u_region_map;

const vec2 REGION_TEXELS = vec2(REGION_CUMULUS_TEXELS, REGION_CUMULUS_TEXELS + REGION_NODES);

vec4 region_nodes(vec2 offset_m, float first_column) {
    vec2 share = clamp((offset_m + u_region_m) / WINDOWS_M.y + 0.5, 0.0, 1.0);
    vec2 texel = share * (REGION_NODES - 1.0) + vec2(first_column, REGION_CUMULUS_TEXELS) + 0.5;
    return textureLod(u_region_map, texel / REGION_TEXELS, 0.0);
}

// The low deck's spread, base and depth in metres, and how stratiform it is less its streets.
vec4 region_deck(vec2 offset_m) {
    vec4 nodes = region_nodes(offset_m, 0.0);
    return vec4(nodes.rgb * REGION_RANGE_M + REGION_LOWEST_M, 2.0 * nodes.a - 1.0);
}

// The cover and veil of the first sheet, and of the second. Veils are packed from -1..1.
vec4 region_sheets(vec2 offset_m) {
    return region_nodes(offset_m, REGION_NODES);
}

// The distance to the nearest single cumulus's footprint, and the radius of its dome.
vec2 region_cumulus_m(vec2 offset_m) {
    vec2 at_m = offset_m + u_region_m;
    float out_m = max(abs(at_m.x), abs(at_m.y));
    bool near = out_m < 0.49 * WINDOWS_M.x;
    vec2 uv = at_m / (near ? WINDOWS_M.x : WINDOWS_M.y) + 0.5;
    vec4 both = textureLod(u_region_map, uv * REGION_CUMULUS_TEXELS / REGION_TEXELS, 0.0);
    vec2 cumulus_m = (near ? both.rg : both.ba) * REGION_RANGE_M + REGION_LOWEST_M;
    return out_m < 0.49 * WINDOWS_M.y ? cumulus_m : vec2(LAYER_RANGE_M, 0.0);
}
