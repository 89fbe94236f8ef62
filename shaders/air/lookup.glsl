#pragma once
// The full aerial perspective, with the air pass's shadows and rain shafts, and effect volumes.
#pragma include "effect_volume_march.glsl"

uniform sampler2D u_air_sunlit;
uniform sampler2D u_air_shaded;

AerialPerspective aerial_perspective(vec2 uv, vec3 direction, float t_m) {
    AirShadow shadow =
        AirShadow(textureLod(u_air_sunlit, uv, 0.0), textureLod(u_air_shaded, uv, 0.0));
    RainShafts shafts = RainShafts(vec3(0.0), 0.0, vec4(0.0));
#if SHAFTS
    shafts = shafts_at(uv);
#endif
#if VOLUMES
    return march_effect_volumes(direction, t_m, shadow, shafts);
#elif SHAFTS
    float depth = depth_before(shafts.levels_m, shafts.opacity, t_m);
    return behind_shafts(background_perspective(direction, t_m, shadow), shafts, depth);
#else
    return background_perspective(direction, t_m, shadow);
#endif
}
