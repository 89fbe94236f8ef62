#pragma once
// Reads the air pass's rain shafts, and adds them to an aerial perspective.
#pragma include "aerial_perspective.glsl"
#pragma include "outputs.glsl"
#pragma include "../common/depth_levels.glsl"

struct RainShafts {
    vec3 light;
    float opacity;
    vec4 levels_m;
};

RainShafts shafts_at(vec2 uv) {
    vec4 light = shaft_light_at(uv);
    float inverse = 1.0 / max(light.a, 1e-4);
    return RainShafts(light.rgb * inverse, light.a, 1000.0 * inverse * shaft_levels_at(uv));
}

AerialPerspective behind_shafts(AerialPerspective aerial, RainShafts shafts, float depth) {
    float transmittance = exp(-depth);
    return AerialPerspective(
        aerial.transmittance * transmittance, mix(shafts.light, aerial.inscatter, transmittance));
}
