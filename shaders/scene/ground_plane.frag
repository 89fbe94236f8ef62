// The fallback ground plane: level grass out to the horizon, wherever the host has drawn nothing.
#pragma include "../common/camera.glsl"
#pragma include "../acron/surface.glsl"

const vec3 GRASS = vec3(0.095, 0.125, 0.05);

out vec4 o_colour;

void main() {
    vec3 direction = normalize(lens_ray(gl_FragCoord.xy / u_size));
    vec3 offset_m = direction * min(ground_plane_distance_m(direction), 0.5 * SKY_M);
    offset_m.z = acron_ground_m - acron_camera_m.z;
    o_colour = vec4(acron_matte(acron_weather(offset_m), vec3(0.0, 0.0, 1.0), GRASS, 0.0).rgb, 1.0);
}
