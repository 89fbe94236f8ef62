#pragma once
// The middle and high decks: the twin of acron/atmosphere/layers/sheets.py.
#pragma include "lighting.glsl"
#pragma include "../common/depth_levels.glsl"
#pragma include "../common/camera.glsl"
#pragma include "../common/phase.glsl"

uniform vec4 u_sheet[2];        // The camera in its map (xy), its base and its cover.
// Optical depths of veil, strands and cells, and the depth in metres: each sheet's own, then as a
// veil, and then as cells.
uniform vec4 u_sheet_forms[6];
uniform vec2 u_sheet_repeats;   // How often each sheet's cells repeat in its map.
uniform vec3 u_clear_sky_light;

// The result of marching one sheet.
struct SheetMarch {
    vec4 cloud;  // Premultiplied radiance, and opacity.
    vec4 levels_m;
    float mean_m;
};

// A sheet over one place.
struct SheetColumn {
    vec4 genus;
    float depth;   // The vertical optical depth.
    float beside;  // The optical depth a little toward the light, which shades the column.
    float relief;  // About -1..1: how far its billows face the light.
};

float sheet_billow(vec2 uv, float up, float blur) {
    return mix(noise_at(vec3(uv, dot(uv, SHEET_CELL_TILT) + up)).r, 0.5, blur);
}

// Detail that is finer than `pixel_m` would only sparkle.
SheetColumn sheet_column(int sheet, vec3 offset_m, float pixel_m) {
    vec4 genus = u_sheet_forms[sheet];
    float cover = u_sheet[sheet].w, repeats = u_sheet_repeats[sheet];
#if DECKS
    vec4 both = region_sheets(offset_m.xy);
    cover = both[2 * sheet];
    float veil = 2.0 * both[2 * sheet + 1] - 1.0;
    genus = mix(genus, veil > 0.0 ? u_sheet_forms[2 + sheet] : u_sheet_forms[4 + sheet], abs(veil));
#endif
    vec3 shares = genus.xyz / (genus.x + genus.y + genus.z);
    float root = sqrt(cover), spread = mix(cover, root, shares.z);
    float closing = max(10.0 * cover - 9.0, 0.0);
    spread += min(4.0 * spread, SHEET_PATCH_MARGIN + SHEET_STRAND_MARGIN * shares.y * shares.y)
        + 0.35 * closing * closing * closing * closing;

    vec2 uv = offset_m.xy / SHEET_TILE_M + u_sheet[sheet].xy;
    float patchy = textureLod(u_cloud_maps, vec3(uv, 1.0), 0.0).r;
    patchy = clamp(2.5 * (patchy + spread - 1.0), 0.0, 1.0);
    float strand = textureLod(u_cloud_maps, vec3(uv * SHEET_STRAND_SCALE, 1.0), 0.0).g;
    strand = mix(strand, 0.6, smoothstep(300.0, 1500.0, pixel_m));
    float bias = 0.25 * strand + 0.55 * sqrt(patchy) + root + SHEET_CELL_MARGIN - 1.675;
    float blur = smoothstep(0.0, 40000.0, pixel_m * repeats);
    float cells = genus.z * min(8.0 * patchy, 1.0);
    float even = patchy * (genus.x * patchy + genus.y * 0.5 * strand * strand * (strand + patchy));
    float up = (acron_camera_m.z + offset_m.z - u_sheet[sheet].z - 0.5 * genus.w) / SHEET_TILE_M;
    up = clamp(up, -0.5 * genus.w / SHEET_TILE_M, 0.5 * genus.w / SHEET_TILE_M) * repeats;
    up *= SHEET_CELL_RISE;
    vec3 aside = 0.04 * acron_to_light;
    vec2 billows = vec2(sheet_billow(uv * repeats, up, blur),
        sheet_billow(uv * repeats + aside.xy, up + aside.z, blur));
    vec2 cell = max(billows + bias, 0.0), depths = even + cells * cell * sqrt(cell);
    float relief = 2.0 * (billows.x - billows.y) * (0.45 + 0.55 * shares.z) + 0.7 * (0.5 - strand);
    return SheetColumn(genus, depths.x, depths.y, relief);
}

// The shares of a column's cloud that lie below two heights above the sheet's base.
vec2 shares_below(SheetColumn column, vec2 above_m) {
    float fullness = sqrt(min(column.depth / dot(column.genus.xyz, SHEET_USUAL_SHARES), 1.0));
    float depth_m = column.genus.w * mix(SHEET_RIM_DEPTH, 1.0, fullness);
    return smoothstep(0.0, 1.0, (above_m - SHEET_WAIST * (column.genus.w - depth_m)) / depth_m);
}

// Radiance for each unit of the beam's irradiance, where `below` of the column lies underneath.
float sheet_scattering(SheetColumn column, float below, float cosine, bool frozen) {
    vec4 genus = column.genus;
    // An even veil of ice makes the 22 degree halo: sharp inside, fading outward.
    float past_halo = 0.9285 - cosine;
    float halo = smoothstep(-0.004, 0.002, past_halo) * exp(-55.0 * abs(past_halo)) * 9.0 * genus.x
        / (genus.x + genus.y + genus.z);
    float sine = acron_to_light.z, buried = sine > 0.0 ? 1.0 - below : below;
    float single = (0.9 + 0.4 * henyey_greenstein(cosine, 0.75) + (frozen ? halo : 0.0))
        / (4.0 * ACRON_PI) * exp(-0.4 * column.beside * mix(0.4, 1.0, buried));
    float passed = 1.0 / (1.0 + 0.1 * (column.depth + column.beside));
    float diffuse = mix(1.0 - 0.55 * passed, passed, buried) * (0.12 + 0.8 * abs(sine)) / ACRON_PI;
    diffuse *= (1.0 - exp(-0.25 * (column.depth + column.beside))) * (1.0 + 0.45 * column.relief);
    // Through a thick veil the sun shows as a diffuse aureole.
    float aureole =
        0.0006 * genus.x * henyey_greenstein(cosine, 0.93) * exp(-0.15 * column.depth * buried);
    return single + diffuse + aureole;
}

// Marches one sheet. From afar a step or two cross it, at the cost of a flat one. Each step takes
// the column of one place for its whole length, and is exact in height.
SheetMarch march_sheet(int sheet, vec3 direction, float end_m, float jitter) {
    float base_m = u_sheet[sheet].z, top_m = base_m + u_sheet_forms[sheet].w;
#if DECKS
    top_m = base_m + max(u_sheet_forms[sheet].w, u_sheet_forms[2 + sheet].w);
#endif
    vec2 span_m = min(span_between(direction, base_m, top_m), end_m);
    float cosine = dot(direction, acron_to_light), length_m = span_m.y - span_m.x;
    float from_m = span_m.x, depth = 0.0, transmittance = 1.0, scattered = 0.0, weighted_m = 0.0;
    vec4 levels_m = vec4(SKY_M);
    // Cells are as small as their sheet is deep, so the first steps through them are shorter.
    float stride = u_sheet_forms[sheet].z > u_sheet_forms[sheet].x ? 0.1 : 1.0;
    do {
        float longest_m = max(stride * SHEET_STEP_SHARE * from_m, 1.5 * NEAR_STEP_M);
        float to_m = min(from_m + longest_m, span_m.y);
        stride = min(stride + 0.05, 1.5);
        float step_m = to_m - from_m;
        float t_m = from_m + step_m * mix(jitter, 0.5, step_m / (length_m + 1.0));
        float slope = abs(direction.z + 2.0 * acron_curvature * t_m);
        float pixel_m = t_m * length(u_ray_up) / (u_size.y * max(slope, 0.12));
        SheetColumn column = sheet_column(sheet, along_ray(direction, t_m), pixel_m);

        vec2 above_m = acron_camera_m.z - base_m
            + vec2(along_ray(direction, from_m).z, along_ray(direction, to_m).z);
        float rise_m = abs(above_m.y - above_m.x) < 0.5 ? 0.5 : above_m.y - above_m.x;
        vec2 below = shares_below(column, above_m.x + vec2(0.0, rise_m));
        float added = column.depth * (below.y - below.x) * step_m / rise_m;
        float weight = transmittance * (1.0 - exp(-added));
        // What is seen lies about one optical depth in.
        float seen = 0.5 / max(0.5 * added, 1.0);
        float share_below = mix(below.x, below.y, seen * max(1.0 - slope / 0.3, 0.0));
        scattered += weight * sheet_scattering(column, share_below, cosine, base_m > 6000.0);
        weighted_m += weight * (from_m + seen * step_m);
        if (added > 0.0) levels_m = extended_levels_m(levels_m, depth, added, from_m, to_m);
        depth += added;
        transmittance -= weight;
        from_m = to_m;
    } while (from_m < span_m.y && depth < OPAQUE_DEPTH);

    float opacity = 1.0 - transmittance, mean_m = opacity > 0.0 ? weighted_m / opacity : SKY_M;
    vec3 at_m = vec3(direction.xy * min(mean_m, 0.5 * SKY_M), top_m - acron_camera_m.z);
    vec3 beam = acron_key_light_at(at_m) * acron_beam(acron_sheet_depth(at_m));
    vec3 light = beam * scattered / max(opacity, 1e-9) + u_clear_sky_light * (0.6 / ACRON_PI);
    return SheetMarch(vec4(light, 1.0) * min(opacity / MOST_OPACITY, 1.0), levels_m, mean_m);
}
