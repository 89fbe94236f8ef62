#version 330
// Trees, which sway in the wind and shrink into the ground texture's woods with distance.
#pragma include "acron/surface.glsl"
#pragma include "scenery/common/gusts.glsl"
#pragma include "scenery/trees/billboard.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;

const vec3 DARK_LEAF = vec3(0.054, 0.082, 0.036);
const vec3 PALE_LEAF = vec3(0.115, 0.14, 0.05);

out vec3 v_offset_m;
out vec2 v_uv;
flat out vec3 v_right;
flat out vec3 v_up;
flat out vec3 v_leaf;
flat out vec3 v_to_light;
flat out vec3 v_direct;
flat out vec3 v_ambient;
flat out float v_snow;

void main() {
    vec4 foot = p3d_ModelViewMatrix * p3d_Vertex;
    vec3 middle_m = acron_offset_m(foot.xyz) + vec3(0.0, 0.0, shape.y);
    Billboard billboard = billboard_facing(-middle_m);
    vec3 corner_m = billboard.corner_m * clamp(5.0 - 5.0 * length(middle_m) / look.w, 0.0, 1.0);
    // Whole cycles in an hour, so that the clock's wrap is not seen.
    float cycles_per_s = 0.25 + floor(8.0 * look.z) / 60.0;
    float sway = sin(6.2832 * fract(acron_time_s * cycles_per_s + 53.0 * look.z));
    float gust = gust_at(acron_camera_m.xy + middle_m.xy);
    corner_m.xy += acron_wind_mps.xy * corner_m.z * (0.005 + 0.002 * sway) * (1.0 + 2.5 * gust);

    vec4 view = foot + p3d_ModelViewMatrix * vec4(corner_m, 0.0);
    v_offset_m = acron_offset_m(view.xyz);
    v_uv = billboard.uv;
    v_right = billboard.right;
    v_up = billboard.up;
    // The weather is the same all over a tree, and far cheaper here than for each pixel.
    AcronWeather weather = acron_weather(middle_m);
    v_to_light = weather.to_light;
    v_direct = weather.direct;
    v_snow = 0.7 * weather.snow;
    v_ambient = 1.5 * weather.ambient;  // leaves take skylight on both faces
    v_leaf = mix(DARK_LEAF, PALE_LEAF, look.z) * (1.0 - 0.35 * weather.wetness);
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
