#pragma once
// The whole veil: with the shadows and rain shafts that the air pass found, and effect volumes.
#pragma include "volume_veil.glsl"

uniform sampler2D u_air_sunlit;
uniform sampler2D u_air_shaded;
// Optical depth; that times its end in km, and over its power; the sunlit share.
uniform sampler2D u_shaft_extent;
uniform sampler2D u_shaft_light;

Veil veil_to(vec2 uv, vec3 direction, float t_m) {
    AirShade shade = AirShade(textureLod(u_air_sunlit, uv, 0.0), textureLod(u_air_shaded, uv, 0.0));
    vec4 extent = vec4(0.0), shaft = vec4(0.0);
#if SHAFTS
    extent = textureLod(u_shaft_extent, uv, 0.0);
    shaft = textureLod(u_shaft_light, uv, 0.0);
#endif
#if VOLUMES
    return veil_through_volumes(direction, t_m, shade, extent, shaft);
#elif SHAFTS
    float depth = extent.x * shafts_crossed(extent, t_m);
    return with_shafts(air_veil(direction, t_m, shade), shaft, depth);
#else
    return air_veil(direction, t_m, shade);
#endif
}
