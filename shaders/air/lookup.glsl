#pragma once
// The whole veil, with the shadows and rain shafts that the air pass found.
#pragma include "veil.glsl"

uniform sampler2D u_air_sunlit;
uniform sampler2D u_air_shaded;
// Optical depth; that times its end in km, and over its power; the sunlit share.
uniform sampler2D u_shaft_extent;
uniform sampler2D u_shaft_light;

// The share of the shafts' optical depth that lies before a distance.
float shafts_crossed(vec4 extent, float t_m) {
    float along = min(0.001 * t_m * extent.x / (extent.y + 1e-6) + 1e-9, 1.0);
    return pow(along, (extent.x + 1e-6) / (extent.z + 1e-6));
}

Veil veil_to(vec2 uv, vec3 direction, float t_m) {
    vec4 weights = knot_weights(t_m);
    float sunlit = dot(weights, textureLod(u_air_sunlit, uv, 0.0));
    Veil veil = air_veil(direction, t_m, sunlit, dot(weights, textureLod(u_air_shaded, uv, 0.0)));
#if SHAFTS
    vec4 extent = textureLod(u_shaft_extent, uv, 0.0);
    float through = exp(-extent.x * shafts_crossed(extent, t_m));
    vec4 shaft = textureLod(u_shaft_light, uv, 0.0);
    veil.light = mix(shaft.rgb / (shaft.a + 1e-5), veil.light, through);
    veil.transmittance *= through;
#endif
    return veil;
}
