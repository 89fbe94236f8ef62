#pragma once
// Upsamples the resolved cloud, and keeps the part that lies in front of a given distance.
#pragma include "../common/camera.glsl"
#pragma include "../common/depth_levels.glsl"

uniform sampler2D u_cloud;
uniform sampler2D u_cloud_levels;

vec4 cloud_before(vec2 uv, float t_m) {
    vec4 cloud = textureLod(u_cloud, uv, 0.0);
    vec4 levels_m = 1000.0 * textureLod(u_cloud_levels, uv, 0.0);
    float opacity = (1.0 - exp(-depth_before(levels_m, cloud.a, t_m))) / MOST_OPACITY;
    return t_m < min(levels_m.w, SKY_M) ? cloud * opacity / (cloud.a + 1e-6) : cloud;
}
