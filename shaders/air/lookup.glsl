#pragma once
// The full aerial perspective, with the air pass's shadows and rain shafts, and effect volumes.
#pragma include "effect_volume_march.glsl"
#pragma include "outputs.glsl"

AerialPerspective aerial_perspective(vec2 uv, vec3 direction, float t_m) {
    AirShadow shadow = AirShadow(air_sunlit_at(uv), air_shaded_at(uv));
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
