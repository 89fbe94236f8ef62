#pragma once
// The light that reaches a point. All of it is already multiplied by acron_exposure.
#pragma include "place.glsl"

const float ACRON_PI = 3.14159265;

uniform float acron_exposure;
uniform vec3 acron_to_light;          // The key light: the sun, or the moon at night.
uniform vec3 acron_key_light;         // Its irradiance above the atmosphere.
uniform vec3 acron_sky_light;         // The clear sky's irradiance on level ground.
uniform vec3 acron_deck_light;        // The diffuse irradiance under the deck, storms aside.
uniform vec4 acron_deck;              // Base, depth, cover and how stratiform.
// The sky-view LUT's zero of azimuth (xy), and the horizon's sine.
uniform vec3 acron_sky_frame;
uniform vec3 acron_fog;               // Extinction, and the heights where it thins and ends.
uniform float acron_fog_fullness;     // Its mean density, from the ground to its top.
uniform vec3 acron_ground_frame;      // Offset to map coordinates: shift (xy) and scale.
uniform vec4 acron_sheet_heights;     // For two sheets: the base, and 1 / the depth.
uniform vec2 acron_sheet_shade;       // The share of the beam that each passes, unless mapped.
uniform vec3 acron_flash_m;           // Where lightning is, and its light.
uniform vec3 acron_flash_light;
uniform sampler2D acron_transmittance;
uniform sampler2D acron_sky_table;
uniform sampler2DArray acron_ground_map;  // The ground, the air, and what shades the ground.

// A LUT coordinate that spends texels near zero, where light changes fastest.
float acron_signed_root(float x) {
    return 0.5 + 0.5 * x * inversesqrt(abs(x) + 1e-8);
}

float acron_through_sheets(float z_m) {
    vec2 risen = clamp((z_m - acron_sheet_heights.xz) * acron_sheet_heights.yw, 0.0, 1.0);
    vec2 passed = mix(acron_sheet_shade, vec2(1.0), risen);
    return passed.x * passed.y;
}

// The key light's irradiance at a point, before any cloud whose shadows are mapped.
// Far along its bearing it stands higher.
vec3 acron_key_light_at(vec3 offset_m) {
    float sine = acron_to_light.z + 2.0 * acron_curvature * dot(offset_m.xy, acron_to_light.xy);
    float height_m = max(acron_camera_m.z + offset_m.z - acron_ground_m, 0.0);
    vec2 uv = vec2(acron_signed_root(sine), sqrt(height_m / 80000.0));
    return acron_key_light * textureLod(acron_transmittance, uv, 0.0).rgb
        * acron_through_sheets(acron_camera_m.z + offset_m.z);
}

// The sky-view LUT: the radiance of sunlit air along a direction, were there enough to be opaque.
vec3 acron_airlight(vec3 direction) {
    float level = inversesqrt(dot(direction.xy, direction.xy) + 1e-8);
    float azimuth = sqrt(max(0.5 - 0.5 * level * dot(direction.xy, acron_sky_frame.xy), 0.0));
    float above = direction.z - acron_sky_frame.z;
    above /= 1.0 - sign(above) * acron_sky_frame.z;
    // Nearly an angle: by its sine alone, the zenith would get too few rows.
    float elevation = acron_signed_root(above / (abs(above) + sqrt(max(1.0 - above * above, 0.0))));
    return textureLod(acron_sky_table, vec2(azimuth, elevation), 0.0).rgb * acron_exposure;
}

vec2 acron_ground_uv(vec2 offset_m) {
    return offset_m * acron_ground_frame.z + acron_ground_frame.xy;
}

// Each 0..1. `daylight` is the share that storm darkness leaves.
struct AcronGround {
    float wetness;
    float puddles;
    float daylight;
    float snow;
};

AcronGround acron_ground_at(vec2 offset_m) {
    vec4 map = textureLod(acron_ground_map, vec3(acron_ground_uv(offset_m), 0.0), 0.0);
    return AcronGround(map.r, map.g, map.b, map.a);
}

struct AcronAir {
    float haze_per_m;
    float fog_per_m;
    float fog_top_m;
};

AcronAir acron_air_at(vec2 offset_m) {
    vec4 map = textureLod(acron_ground_map, vec3(acron_ground_uv(offset_m), 1.0), 0.0);
    return AcronAir(map.r, map.g, map.b);
}

// The share of the beam that effect volumes leave to the ground; the shading fog, and its top.
vec3 acron_shading_at(vec2 offset_m) {
    return textureLod(acron_ground_map, vec3(acron_ground_uv(offset_m), 2.0), 0.0).rgb;
}

// The share of a lightning flash's light that reaches a point outside the cloud.
float acron_flash_falloff(vec3 offset_m) {
    vec3 apart = (offset_m - acron_flash_m) / 4000.0;
    return 1.0 / (1.0 + dot(apart, apart));
}

// 0 under the deck, 1 over it.
float acron_above_deck(float z_m) {
    return clamp((z_m - acron_deck.x) / acron_deck.y, 0.0, 1.0);
}

// The share of a low light's beam that fog lets down to a height.
float acron_through_fog(float z_m, float per_m, float top_m) {
    float depth_m = (top_m - acron_ground_m) * acron_fog_fullness;
    return exp(-per_m * max(acron_ground_m + depth_m - z_m, 0.0) / max(acron_to_light.z, 0.05));
}
