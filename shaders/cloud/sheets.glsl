#pragma once
// The middle and high decks: the twin of acron/atmosphere/sheets.py.
#pragma include "lighting.glsl"
#pragma include "../camera.glsl"
#pragma include "../phase.glsl"

uniform vec4 u_sheet[2];        // The camera in its map (xy), its height and its cover.
uniform vec4 u_sheet_genus[2];  // Optical depths of veil, strands and cells; repeats of the cells.
uniform vec4 u_sheet_veiled[2]; // The same depths once it has thickened to a veil; how far it has.
uniform sampler2D u_sheet_map;

float sheet_cell(vec2 uv, float bias, float blur) {
    float billow = noise_at(vec3(uv, dot(uv, SHEET_CELL_TILT))).r;
    float cell = max(mix(billow, 0.55, blur) + bias, 0.0);
    return cell * sqrt(cell);
}

// Premultiplied radiance and opacity where a ray meets a sheet.
vec4 sheet_along(int sheet, vec3 direction, out float t_m) {
    vec4 place = u_sheet[sheet], genus = u_sheet_genus[sheet];
    vec2 span_m = span_below(direction, place.z);
    t_m = span_m.x > 0.0 ? span_m.x : span_m.y;
    vec3 at_m = along_ray(direction, t_m);
    float slope = direction.z + 2.0 * acron_curvature * t_m, slant = 1.0 / max(abs(slope), 0.12);
    float pixel_m = t_m * slant * length(u_ray_up) / u_size.y;  // Finer detail would only sparkle.

    float veil = u_sheet_veiled[sheet].w;
#if DECKS
    vec4 both = region_sheets(at_m.xy);
    place.w = both[2 * sheet];
    veil = both[2 * sheet + 1];
#endif
    genus.xyz = mix(genus.xyz, u_sheet_veiled[sheet].xyz, veil);

    vec2 uv = at_m.xy / SHEET_TILE_M + place.xy;
    float patchy =
        textureLod(u_sheet_map, uv, 0.0).r + place.w * (1.0 + 0.4 * place.w * place.w) - 1.0;
    patchy = clamp(2.5 * patchy, 0.0, 1.0);
    float strand = textureLod(u_sheet_map, uv * SHEET_STRAND_SCALE, 0.0).g;
    strand = mix(strand, 0.6, smoothstep(300.0, 1500.0, pixel_m));
    float bias = 0.25 * strand + 0.55 * sqrt(patchy) - 1.0;
    float blur = smoothstep(0.0, 40000.0, pixel_m * genus.w),
          cells = genus.z * min(8.0 * patchy, 1.0);
    float smooth_depth =
        patchy * (genus.x * patchy + genus.y * 0.5 * strand * strand * (strand + patchy));
    float depth = smooth_depth + cells * sheet_cell(uv * genus.w, bias, blur);
    // The cell beside this one, toward the light, shades it.
    float beside =
        smooth_depth + cells * sheet_cell(uv * genus.w + 0.045 * acron_to_light.xy, bias, blur);

    float sine = acron_to_light.z, cosine = dot(direction, acron_to_light);
    // An even veil of ice makes the 22 degree halo: sharp inside, fading outward.
    float past_halo = 0.9285 - cosine;
    float halo = smoothstep(-0.004, 0.002, past_halo) * exp(-55.0 * abs(past_halo)) * 9.0 * genus.x
        / (genus.x + genus.y + genus.z);
    float once = (0.9 + 0.4 * phase_lobe(cosine, 0.75) + halo * step(6000.0, place.z))
        / (4.0 * ACRON_PI) * exp(-0.3 * beside);
    float passed = 1.0 / (1.0 + 0.12 * (0.5 * depth + 0.5 * beside));
    float diffuse =
        (slope * sine > 0.0 ? passed : 1.3 - passed) * (0.15 + 0.7 * abs(sine)) / ACRON_PI;
    diffuse *= 1.0 - exp(-0.3 * beside);
    // Through a thick veil the sun is a watery smudge.
    diffuse += 0.0006 * genus.x * phase_lobe(cosine, 0.93) * exp(-0.15 * depth);
    vec3 light = acron_key_light_at(at_m + vec3(0.0, 0.0, 50.0)) * (once + diffuse)
        + u_cloud_sky_light * (0.6 / ACRON_PI);

    // A sheet has no thickness to fly through, so it thins out close by.
    float opacity = (1.0 - exp(-depth * mix(slant, 1.0, min(genus.z, 0.7))))
        * smoothstep(0.0, 500.0, abs(at_m.z));
    return vec4(light, 1.0) * (t_m < SKY_M ? opacity : 0.0);
}
