#pragma once
// The whole veil: with the shadows and rain shafts that the air pass found, and effect volumes.
#pragma include "volume_veil.glsl"

uniform sampler2D u_air_sunlit;
uniform sampler2D u_air_shaded;

Veil veil_to(vec2 uv, vec3 direction, float t_m) {
    AirShade shade = AirShade(textureLod(u_air_sunlit, uv, 0.0), textureLod(u_air_shaded, uv, 0.0));
    SeenShafts shafts = SeenShafts(vec3(0.0), 0.0, vec4(0.0));
#if SHAFTS
    shafts = shafts_at(uv);
#endif
#if VOLUMES
    return veil_through_volumes(direction, t_m, shade, shafts);
#elif SHAFTS
    float depth = depth_before(shafts.levels_m, shafts.opacity, t_m);
    return with_shafts(air_veil(direction, t_m, shade), shafts, depth);
#else
    return air_veil(direction, t_m, shade);
#endif
}
