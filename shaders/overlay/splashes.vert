// Splashes, on whatever surface the depth buffer shows close by.
#pragma include "../common/camera.glsl"
#pragma include "roofs.glsl"

uniform vec3 u_drop_shares;
uniform vec3 u_drop_light;
uniform sampler2D u_scene_depth;

in vec4 p3d_Vertex;  // Three random numbers, and its rank.
in vec4 p3d_Color;   // The corner (xy).
out vec3 v_splash;   // The place in the sprite, and its age.
out vec4 v_colour;

vec3 surface_at(vec2 uv) {
    uv = (floor(uv * u_size) + 0.5) / u_size;
    vec3 ray = lens_ray(uv);
    return normalize(ray) * surface_distance_m(textureLod(u_scene_depth, uv, 0.0).r, ray);
}

void main() {
    const float LIVES_A_SECOND = 6.0, REACH_M = 30.0;
    float lives = acron_time_s * LIVES_A_SECOND + p3d_Vertex.z;
    vec2 uv = fract(p3d_Vertex.xy + mod(floor(lives), 256.0) * p3d_Color.zw);
    vec3 at_m = surface_at(uv);
    vec3 normal = cross(surface_at(uv + vec2(2.0, 0.0) / u_size) - at_m,
        surface_at(uv + vec2(0.0, 2.0) / u_size) - at_m);
    float distance_m = length(at_m);

    // Near ground fills more of the screen, so it takes fewer of the splashes that land there.
    float share =
        u_drop_shares.x * (1.0 - u_drop_shares.y) * min(distance_m * distance_m / 40.0, 1.0);
    bool shown = p3d_Vertex.w < share && distance_m < REACH_M
        && abs(normal.z) > 0.6 * length(normal) && !sheltered(at_m + vec3(0.0, 0.0, 0.3));
    vec3 corner_m = 0.05 * (acron_view_x * p3d_Color.x + vec3(0.0, 0.0, 1.3 * p3d_Color.y));
    gl_Position = shown ? to_clip(at_m + corner_m) : HIDDEN;
    v_splash = vec3(p3d_Color.xy, fract(lives));
    v_colour = vec4(u_drop_light, 0.55 * (1.0 - distance_m / REACH_M));
}
