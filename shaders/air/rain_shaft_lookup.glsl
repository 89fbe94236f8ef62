#pragma once
// Reads the air pass's rain shafts, and adds them to an aerial perspective.
#pragma include "aerial_perspective.glsl"
#pragma include "../common/depth_levels.glsl"

uniform sampler2D u_shaft_levels;  // In km. Both are premultiplied by the shafts' opacity.
uniform sampler2D u_shaft_light;

struct RainShafts {
    vec3 light;
    float opacity;
    vec4 levels_m;
};

RainShafts shafts_at(vec2 uv) {
    vec4 light = textureLod(u_shaft_light, uv, 0.0);
    float inverse = 1.0 / max(light.a, 1e-4);
    return RainShafts(
        light.rgb * inverse, light.a, 1000.0 * inverse * textureLod(u_shaft_levels, uv, 0.0));
}

AerialPerspective behind_shafts(AerialPerspective aerial, RainShafts shafts, float depth) {
    float transmittance = exp(-depth);
    return AerialPerspective(
        aerial.transmittance * transmittance, mix(shafts.light, aerial.inscatter, transmittance));
}
