#pragma once
// Adds the rain shafts that the air pass found to a veil.
#pragma include "veil.glsl"
#pragma include "../levels.glsl"

uniform sampler2D u_shaft_levels;  // In km. Both are premultiplied by the shafts' opacity.
uniform sampler2D u_shaft_light;

struct SeenShafts {
    vec3 light;
    float opacity;
    vec4 levels_m;
};

SeenShafts shafts_at(vec2 uv) {
    vec4 light = textureLod(u_shaft_light, uv, 0.0);
    float inverse = 1.0 / max(light.a, 1e-4);
    return SeenShafts(
        light.rgb * inverse, light.a, 1000.0 * inverse * textureLod(u_shaft_levels, uv, 0.0));
}

Veil with_shafts(Veil veil, SeenShafts shafts, float depth) {
    float through = exp(-depth);
    return Veil(veil.transmittance * through, mix(shafts.light, veil.light, through));
}
