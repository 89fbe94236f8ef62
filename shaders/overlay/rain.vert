// Rain, snow and hail: a streak for each, in boxes that wrap round the view.
#pragma include "../common/camera.glsl"
#pragma include "../acron/light.glsl"
#pragma include "roofs.glsl"

uniform vec3 u_drops_m[3];   // For each kind: how far it has moved past the camera, wrapped.
uniform vec3 u_streak_m[3];  // Its path, as the camera sees it, while the shutter is open.
uniform vec3 u_drop_shares;  // The share shown; of those, the share of snow, and of hail.
uniform vec3 u_drop_light;

in vec4 p3d_Vertex;          // The place in its box, and its rank.
in vec4 p3d_Color;           // Across and along the streak, the box's size, and a random number.
out vec2 v_streak;
out vec4 v_colour;
out float v_distance_m;

void main() {
    const vec3 WIDTHS_M = vec3(0.003, 0.022, 0.014), OPACITIES = vec3(0.42, 1.0, 1.0);
    float random = fract(p3d_Color.w * 97.0);
    int kind = random < u_drop_shares.y ? 1 : random > 1.0 - u_drop_shares.z ? 2 : 0;
    float box_m = p3d_Color.z, size = 0.6 + 0.8 * p3d_Color.w;

    // The box is pushed ahead, so that few drops are spent behind the camera.
    vec3 middle_m = 0.42 * box_m * normalize(u_ray_centre);
    vec3 in_box = fract(p3d_Vertex.xyz + (u_drops_m[kind] - middle_m) / box_m) - 0.5;
    vec3 at_m = middle_m + in_box * box_m;
    vec2 flutter = sin(6.2831853 * (p3d_Vertex.xy * 31.0 + acron_time_s * vec2(0.35, 0.45)));
    at_m.xy += kind == 1 ? 0.12 * flutter : vec2(0.0);
    vec4 head = to_clip(at_m), tail = to_clip(at_m - u_streak_m[kind] * size);
    vec2 along = (tail.xy / tail.w - head.xy / head.w) * 0.5 * u_size + vec2(0.0, 1e-3);

    // A streak is drawn at least a pixel wide, and fainter for it.
    float true_width = 0.5 * WIDTHS_M[kind] * size * u_size.y * length(u_clip_y) / head.w;
    float width = max(true_width, 1.0);
    vec2 corner = normalize(along) * width;
    corner = vec2(-corner.y, corner.x) * p3d_Color.x + corner * (2.0 * p3d_Color.y - 1.0);
    vec4 clip = mix(head, tail, p3d_Color.y);
    bool shown = p3d_Vertex.w < u_drop_shares.x && min(head.w, tail.w) > 0.6 && !sheltered(at_m);
    gl_Position = shown ? vec4(clip.xy / clip.w + corner * 2.0 / u_size, 0.0, 1.0) : HIDDEN;

    float fade = 1.0 - smoothstep(0.4, 0.5, max(abs(in_box.x), max(abs(in_box.y), abs(in_box.z))));
    // A drop is a lens that shows the whole sky; ice is white, and brighter still.
    v_colour = vec4(u_drop_light * (kind == 0 ? 1.25 : 1.5),
        fade * OPACITIES[kind] * pow(true_width / width, 0.4));
    v_streak = vec2(p3d_Color.x, 2.0 * p3d_Color.y - 1.0);
    v_distance_m = head.w;
}
