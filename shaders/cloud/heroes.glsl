#pragma once
// What the passes that look into cloud and rain share.
#pragma include "../acron/shadow.glsl"
#pragma include "noise.glsl"

uniform vec3 u_cloud_sky_light;  // The clear sky's irradiance at the deck.
uniform sampler2D u_rain_map;  // mm/h on the ground, mm/h at the cloud's base, daylight.

// The optical depth of all cloud toward the key light, from the swept volumes.
float cached_light_depth(vec3 offset_m) {
    float depth = acron_layer_depth(offset_m);
    for (int hero = 0; hero < HEROES; hero++) depth += acron_hero_depth(hero, offset_m);
    return depth;
}
