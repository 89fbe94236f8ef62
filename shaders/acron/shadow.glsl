#pragma once
// Cloud shadows, read from the shadow volumes: cached optical depth toward the key light.
#pragma include "light.glsl"

// The passes are compiled for the sky as it is. A host's shader must be ready for any.
#ifndef ACRON_HEROES
#define ACRON_HEROES acron_heroes
#define ACRON_WINDOWS 1
#define ACRON_SHEET_MAP 1
#endif
#ifndef ACRON_AIR_MAP
#define ACRON_AIR_MAP 1
#endif

uniform vec2 acron_layer_origin_m;    // The camera in the deck's own wrapped frame.
uniform vec3 acron_near_light;        // The camera in a shadow volume (xy), and 1 / its side.
uniform vec3 acron_far_light;
uniform vec4 acron_light_heights;     // For each: the camera above its floor, and 1 / its depth.
uniform vec3 acron_light_stacking;    // The near one's reach, half a slice, and each one's share.
uniform vec2 acron_layer_slope;       // The light's horizontal run for each metre of height.
uniform vec3 acron_light_packing;     // Optical depth is x (2^(y texel) - 1); z of it is lost.
uniform sampler3D acron_layer_light;

uniform vec4 acron_sheet_frame;       // The camera from the map's centre; the base, 1 / the depth.
uniform vec3 acron_sheet_packing;     // 1 / the side of each window; the depth of a full texel.
uniform sampler2D acron_sheet_map;    // The root of a sheet's optical depth, near and far.

uniform float acron_heroes;           // Only the near ones cast shadows.
uniform vec4 acron_hero_origin_m[4];  // The camera from a box's lowest corner; its shadow's scale.
uniform vec4 acron_hero_scale[4];     // 1 / the box's size; its distance range.
uniform vec4 acron_hero_slot[4];      // Its voxels, and the slice of the atlas where they start.
uniform vec3 acron_atlas_texel;
uniform sampler3D acron_hero_lights;

float acron_unpack_depth(float texel) {
    return acron_light_packing.x * (exp2(acron_light_packing.y * texel) - 1.0);
}

// The deck's optical depth toward the key light.
float acron_layer_depth(vec3 offset_m) {
    float up_m = offset_m.z + acron_light_heights.x;
    vec2 at_m = offset_m.xy - acron_layer_slope * min(up_m, 0.0);
    vec3 uvw = vec3(at_m * acron_near_light.z + acron_near_light.xy, up_m * acron_light_heights.y);
    float height = uvw.z;
#if ACRON_WINDOWS
    up_m = offset_m.z + acron_light_heights.z;
    at_m = offset_m.xy - acron_layer_slope * min(up_m, 0.0);
    vec2 far_uv = clamp(at_m * acron_far_light.z + acron_far_light.xy, 0.01, 0.99);
    bool far = max(abs(uvw.x - 0.5), abs(uvw.y - 0.5)) > acron_light_stacking.x;
    uvw = far ? vec3(far_uv, up_m * acron_light_heights.w) : uvw;
    height = uvw.z;
    uvw.z = (clamp(height, acron_light_stacking.y, 1.0 - acron_light_stacking.y) + float(far))
        * acron_light_stacking.z;
#endif
    float depth = acron_unpack_depth(textureLod(acron_layer_light, uvw, 0.0).r);
    return height < 1.0 ? depth : 0.0;
}

// The optical depth of the thicker sheet toward the key light.
float acron_sheet_depth(vec3 offset_m) {
#if ACRON_SHEET_MAP
    float above_m = acron_camera_m.z + offset_m.z - acron_sheet_frame.z;
    float up = clamp(above_m * acron_sheet_frame.w, 0.0, 1.0);
    float rise_m = 0.5 * (1.0 + up) / acron_sheet_frame.w - above_m;
    vec2 at_m = offset_m.xy + acron_sheet_frame.xy
        + acron_to_light.xy * (rise_m / max(acron_to_light.z, 0.03));
    bool near = max(abs(at_m.x), abs(at_m.y)) * acron_sheet_packing.x < 0.49;
    vec2 uv = 0.5 + at_m * (near ? acron_sheet_packing.x : acron_sheet_packing.y);
    vec2 roots = textureLod(acron_sheet_map, uv, 0.0).rg;
    float root = near ? roots.x : roots.y;
    return root * root * acron_sheet_packing.z * smoothstep(0.0, 1.0, 1.0 - up)
        / max(acron_to_light.z, 0.1);
#else
    return 0.0;
#endif
}

// Atlas coordinates for a point of a hero's box, never so near the edge as to blend with the next
// slot. `corner` is the column and row where the slot starts; a near hero's starts at zero.
vec3 acron_in_atlas(vec4 slot, vec2 corner, vec3 uvw) {
    return (clamp(uvw * slot.xyz, vec3(0.5), slot.xyz - 0.5) + vec3(corner, slot.w))
        * acron_atlas_texel;
}

// A hero's optical depth toward the key light, from inside its box or from its shadow.
float acron_box_depth(vec4 origin_m, vec3 scale, vec4 slot, vec2 corner, vec3 offset_m) {
    vec3 from = (offset_m + origin_m.xyz) * scale, along = acron_to_light * scale;
    vec2 span_m = acron_cube_span(from, along);
    vec3 uvw = acron_in_atlas(slot, corner, from + along * span_m.x);
    float depth = acron_unpack_depth(textureLod(acron_hero_lights, uvw, 0.0).r);
    return span_m.x < span_m.y ? depth * origin_m.w : 0.0;
}

float acron_hero_depth(int hero, vec3 offset_m) {
    return acron_box_depth(acron_hero_origin_m[hero], acron_hero_scale[hero].xyz,
        acron_hero_slot[hero], vec2(0.0), offset_m);
}

// The sweep blurs a hero's deep shadow outward; this trims it. A shrunken hero has little blur.
float acron_trimmed(float swept, float scale) {
    return swept * swept / (swept + 25.0 * scale * scale + 1e-6);
}

// The optical depth of the deck, a sheet and all heroes, as a surface is shaded by it.
float acron_shadow_depth(vec3 offset_m) {
    float depth = acron_layer_depth(offset_m) + acron_sheet_depth(offset_m);
    for (int hero = 0; hero < ACRON_HEROES; hero++) {
        depth += acron_trimmed(acron_hero_depth(hero, offset_m), acron_hero_origin_m[hero].w);
    }
    return depth;
}

// The share of the beam that gets through. Most scattering is so nearly forward that thin cloud
// still throws light, not shade.
float acron_beam(float optical_depth) {
    return exp(-acron_light_packing.z * optical_depth);
}
