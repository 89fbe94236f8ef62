// A lightning channel: one strip for each straight piece.
#pragma include "../air/lookup.glsl"

uniform vec3 u_bolt_light;

in vec4 p3d_Vertex;  // One end, from the flash's origin; the piece's brightness.
in vec4 p3d_Color;   // The side (x), and the other end (yzw).
out vec3 v_radiance;
out float v_across;
out float v_distance_m;

vec4 clip_of(vec3 from_flash_m) {
    vec3 offset_m = acron_flash_m + from_flash_m;
    offset_m.z -= acron_drop_m(offset_m.xy);
    return to_clip(offset_m);
}

void main() {
    const float GLOW_PIXELS = 5.0;
    vec4 here = clip_of(p3d_Vertex.xyz), there = clip_of(p3d_Color.yzw);
    vec2 along = normalize((there.xy / there.w - here.xy / here.w) * u_size + 1e-4);
    vec2 across = vec2(-along.y, along.x) * p3d_Color.x * GLOW_PIXELS * 2.0 / u_size;
    bool shown = min(here.w, there.w) > 1.0;
    gl_Position = shown ? vec4(here.xy / here.w + across, 0.0, 1.0) : HIDDEN;

    // Rain scatters the channel's light forward, so it shows through more than the land does.
    vec3 offset_m = acron_flash_m + p3d_Vertex.xyz;
    v_distance_m = length(offset_m);
    vec2 uv = 0.5 + 0.5 * here.xy / max(here.w, 1.0);
    vec3 transmittance =
        aerial_perspective(uv, offset_m / v_distance_m, v_distance_m).transmittance;
    v_radiance = u_bolt_light * abs(p3d_Vertex.w) * pow(transmittance, vec3(0.22));
    v_across = p3d_Color.x * sign(p3d_Vertex.w) * GLOW_PIXELS;
}
