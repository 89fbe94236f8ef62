#pragma once
// The resolved cloud, as much of it as lies in front of a point.
#pragma include "../camera.glsl"
#pragma include "levels.glsl"

uniform sampler2D u_cloud;
uniform sampler2D u_cloud_levels;

vec4 cloud_before(vec2 uv, float t_m) {
    vec4 cloud = textureLod(u_cloud, uv, 0.0);
    vec4 levels_m = 1000.0 * textureLod(u_cloud_levels, uv, 0.0);
    // Optical depth is taken to grow evenly from one level to the next.
    vec3 depths = min(LEVEL_DEPTHS, -log(1.0 - MOST_OPACITY * cloud.a));
    vec3 crossed = clamp((t_m - levels_m.xyz) / (levels_m.yzw - levels_m.xyz + 0.5), 0.0, 1.0);
    float opacity = (1.0 - exp(-dot(crossed, depths - vec3(0.0, depths.xy)))) / MOST_OPACITY;
    return t_m < min(levels_m.w, SKY_M) ? cloud * opacity / (cloud.a + 1e-6) : cloud;
}
