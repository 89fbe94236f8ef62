#pragma once
// Aerial perspective: what air, haze, fog and widespread rain do to light on its way to the camera.
// The result is radiance x transmittance + inscatter.
#pragma include "extinction.glsl"
#pragma include "../common/phase.glsl"

const vec4 KNOTS_M = vec4(1500.0, 6000.0, 24000.0, 96000.0);

uniform float u_daylight;  // The share that storm darkness leaves at the camera.
uniform vec3 u_fog_light;  // The key light on the fog's top, were there no cloud.

struct AerialPerspective {
    vec3 transmittance;
    vec3 inscatter;
};

// At each of KNOTS_M: the share of the air so far that the key light reaches, and the rest,
// weighted by how much daylight it still has.
struct AirShadow {
    vec4 sunlit;
    vec4 shaded;
};

vec2 shadow_at(AirShadow shadow, float t_m) {
    float place = clamp(0.5 * log2(t_m / KNOTS_M.x), 0.0, 3.0);
    vec4 weights = max(1.0 - abs(place - vec4(0.0, 1.0, 2.0, 3.0)), 0.0);
    return vec2(dot(weights, shadow.sunlit), dot(weights, shadow.shaded));
}

// 1 if the camera is well above the fog or rain of a segment.
float above_share(AirDepths depths) {
    float top_m = depths.fog > depths.rain ? acron_fog.z : acron_deck.x;
    return smoothstep(0.0, 300.0, acron_camera_m.z - top_m);
}

// The aerial perspective of one segment. Air and fog each have their own sunlit and shaded shares.
AerialPerspective segment_perspective(
    vec3 direction, AirDepths depths, vec2 air_shadow, vec2 fog_shadow, float outside
) {
    vec3 air = exp(-depths.gas), diffuse = acron_deck_light * (0.8 / ACRON_PI);
    vec3 air_light =
        (acron_airlight(direction) * air_shadow.x + diffuse * air_shadow.y) * (1.0 - air);

    float transmittance = exp(-depths.fog - depths.rain);
    float beam = acron_through_fog(acron_camera_m.z, acron_fog.x, acron_fog.z);
    float glow =
        mix(1.0, henyey_greenstein(dot(direction, acron_to_light), 0.6), 0.25 + 0.4 * beam);
    vec3 fog_light = diffuse * min(fog_shadow.x + fog_shadow.y, 1.0) * 1.1
        + mix(u_fog_light, u_fog_light.ggg, 0.4) * fog_shadow.x * glow
            * (0.055 + 0.03 * beam + 0.17 * max(acron_to_light.z, 0.0));
    fog_light *= 1.0 + 0.5 * beam * beam;  // Its top is brighter than its depths.
    vec3 rain_light = diffuse * u_daylight * (0.85 + 0.5 * direction.z);

    // Some rain falls through the fog. The rest lies behind it, or in front as seen from above.
    // Its rate is taken where the fog is seen, since snow aloft hides more than the rain below it.
    vec3 slabs = (u_rain_heights_m.yzw - min(acron_camera_m.z, acron_fog.z))
        / (u_rain_heights_m.yzw - u_rain_heights_m.xyz);
    float per_fog = dot(u_rain_per_m, clamp(slabs, 0.0, 1.0)) / (acron_fog.x + 1e-9);
    float over_m = max(acron_camera_m.z - acron_fog.z, 0.0);
    vec4 means =
        slab_means(acron_fog.z, acron_camera_m.z, u_rain_heights_m.xxyz, u_rain_heights_m.yyzw);
    float before =
        min(depths.rain, dot(u_rain_per_m, means.yzw) * over_m / max(-direction.z, 1e-4));
    float mixed = depths.fog + min(depths.rain - before, depths.fog * per_fog);
    float foggy = (exp(-before) - exp(-before - mixed)) * depths.fog / (mixed + 1e-9);
    vec3 light = foggy * fog_light + (1.0 - transmittance - foggy) * rain_light;

    // From inside fog or rain, that hides the air; from above, the air hides it.
    return AerialPerspective(air * transmittance,
        mix(light + air_light * transmittance, air_light + light * air, outside));
}

// How far along a ray it meets the fog's top, if it does before `t_m`.
float fog_entry_m(vec3 direction, float t_m) {
    float above_m = max(acron_camera_m.z - acron_fog.z, 0.0);
    return t_m * above_m / max(-along_ray(direction, t_m).z, above_m + 1e-3);
}

// Fog is lit as it is where it can be seen. Were it lit as the whole ray is, whatever lay behind it
// would show in its brightness.
float fog_seen_m(vec3 direction, float entry_m, float t_m) {
    float seen_m = 1.0 / max(max(0.5 * acron_fog.x, abs(direction.z) / 600.0), 1.0 / 6000.0);
    return min(entry_m + seen_m, t_m);
}

AerialPerspective background_perspective(vec3 direction, float t_m, AirShadow shadow) {
    vec2 depths = fog_and_rain_depths(direction, t_m);
    float entry_m = fog_entry_m(direction, t_m);
    // Dense fog hides the air behind it.
    float seen_m = mix(entry_m, t_m, 8.0 / max(depths.x, 8.0));
    AirDepths seen = AirDepths(gas_depth(direction, seen_m), depths.x, depths.y);
    return segment_perspective(direction, seen, shadow_at(shadow, seen_m),
        shadow_at(shadow, fog_seen_m(direction, entry_m, t_m)), above_share(seen));
}
