#pragma once
// Weather on a host's own surfaces: light, cloud shadow and wetness.
#pragma include "shadow.glsl"

uniform float acron_rain_mm_h;  // Liquid, at the camera.

struct AcronWeather {
    vec3 to_light;
    vec3 direct;    // The beam's irradiance, after cloud and fog.
    vec3 ambient;   // The diffuse irradiance on a level surface.
    float wetness;
    float puddles;  // How full the hollows are.
    float snow;     // How much of level ground it covers.
    float rain_mm_h;
};

// The weather at a point without cloud shadows. It changes over hundreds of metres, so vertices can
// carry it.
struct AcronBroad {
    vec3 beam;
    float clear;  // The share of the beam that fog lets through.
    vec3 ambient;
    vec3 lying;   // Wetness, puddles and snow.
};

AcronBroad acron_broad_weather(vec3 offset_m) {
    float z_m = acron_camera_m.z + offset_m.z;
    AcronGround ground = acron_ground_at(offset_m.xy);
    vec3 ambient = mix(acron_deck_light * ground.daylight, acron_sky_light, acron_above_deck(z_m));
    ambient += acron_flash_light * acron_flash_falloff(offset_m);
    vec3 shading = ACRON_AIR_MAP == 1 ? acron_shading_at(offset_m.xy) : vec3(1.0, acron_fog.xz);
    float clear = acron_through_fog(z_m, shading.y, shading.z);
    return AcronBroad(acron_key_light_at(offset_m) * shading.x, clear, ambient,
        vec3(ground.wetness, ground.puddles, ground.snow));
}

// `unshaded` is the share of the beam that clouds let through.
AcronWeather acron_shadowed(AcronBroad broad, float unshaded) {
    vec3 beam = broad.beam * unshaded;
    float spread = max(acron_to_light.z, 0.0) * 0.7 * (1.0 - broad.clear);  // Fog spreads the beam.
    return AcronWeather(acron_to_light, beam * broad.clear, broad.ambient + beam * spread,
        broad.lying.x, broad.lying.y, broad.lying.z, acron_rain_mm_h);
}

AcronWeather acron_weather(vec3 offset_m) {
    return acron_shadowed(acron_broad_weather(offset_m), acron_beam(acron_shadow_depth(offset_m)));
}

// What a mirror on the ground sees: clear sky between the clouds, and their undersides.
vec3 acron_mirrored_sky(AcronWeather weather, vec3 direction) {
    float rise = max(direction.z, 0.01);
    vec3 clear =
        acron_airlight(vec3(direction.xy, rise)) * (1.0 - exp(-vec3(0.09, 0.14, 0.27) / rise));
    float open = min(weather.ambient.g / (acron_deck_light.g + 1e-9), 1.0);
    open *= open * (1.0 - acron_deck.z * acron_deck.z);
    return mix(weather.ambient * (1.1 / ACRON_PI), clear, open);
}

// The diffuse part of acron_shade, and how wet the surface is.
vec4 acron_matte(AcronWeather weather, vec3 normal, vec3 albedo, float gloss) {
    // Snow lies on level land, not on water. Where it is thin, what is dark shows through first.
    float lying = weather.snow * smoothstep(0.3, 0.75, normal.z) * step(gloss, 0.95);
    float snow = smoothstep(0.0, 1.0, lying * (0.72 + 2.2 * albedo.g));
    float wetness = weather.wetness * smoothstep(-0.4, 0.3, normal.z) * (1.0 - snow);
    albedo *= 1.0 - 0.45 * wetness;  // A film traps light by internal reflection.
    albedo = mix(albedo, vec3(0.8, 0.82, 0.86), snow);

    float facing = max(dot(normal, weather.to_light), 0.0);
    vec3 bounced = mix(vec3(0.13, 0.14, 0.09), vec3(0.7), weather.snow)
        * (weather.ambient + weather.direct * max(weather.to_light.z, 0.0));
    vec3 irradiance = weather.direct * facing + mix(bounced, weather.ambient, 0.5 + 0.5 * normal.z);
    return vec4(albedo * irradiance / ACRON_PI, wetness);
}

// acron_shade, given the sky that the surface mirrors.
vec3 acron_shade_under(
    vec3 sky, AcronWeather weather, vec3 view, vec3 normal, vec3 albedo, float gloss
) {
    vec4 matte = acron_matte(weather, normal, albedo, gloss);
    float film = max(matte.a * min(0.08 + 1.5 * gloss, 0.85), 2.0 * gloss - 1.0);
    float grazing = 1.0 - clamp(-dot(view, normal), 0.0, 1.0);
    float fresnel = film * (0.02 + 0.98 * grazing * grazing * grazing * grazing * grazing);
    float miss = 1.0 - dot(reflect(view, normal), weather.to_light);
    float glint = 0.003 / (ACRON_PI * (miss + 0.006) * (miss + 0.006));
    glint *= step(1e-3, dot(normal, weather.to_light));
    return mix(matte.rgb, sky + weather.direct * glint, fresnel);
}

// gloss: 0 for soil and leaves, 0.5 for roads and roofs, which shine when wet, 1 for open water.
vec3 acron_shade(AcronWeather weather, vec3 offset_m, vec3 normal, vec3 albedo, float gloss) {
    vec3 view = normalize(offset_m);
    vec3 sky = acron_mirrored_sky(weather, reflect(view, normal));
    return acron_shade_under(sky, weather, view, normal, albedo, gloss);
}
