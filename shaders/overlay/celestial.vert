// The sun, the moon and the stars: billboards, added where the sky shows.
#pragma include "../air/lookup.glsl"

uniform vec3 u_to_sun;
uniform vec3 u_to_moon;
uniform vec3 u_stars_x;  // Equatorial axes, as east, north and up.
uniform vec3 u_stars_y;
uniform vec3 u_stars_z;
uniform vec3 u_celestial_light;  // Irradiances: the sun, the full moon and a star of magnitude 0.

in vec4 p3d_Vertex;  // A star's direction, and the kind: 0 sun, 1 moon, 2 star.
in vec4 p3d_Color;   // The corner (xy), relative brightness, and warmth.
out vec3 v_radiance;
out vec3 v_disc;     // The place in disc radii (xy), and a pixel's size.
flat out vec4 v_lit; // Toward the sun in the disc's own frame; the kind.

void main() {
    int kind = int(p3d_Vertex.w);
    vec3 star = mat3(u_stars_x, u_stars_y, u_stars_z) * p3d_Vertex.xyz;
    vec3 centre = kind == 0 ? u_to_sun : kind == 1 ? u_to_moon : star;
    float pixel = 2.0 * length(u_ray_up) / u_size.y;
    float radius = max(kind < 2 ? 0.00465 : 0.0, 0.6 * pixel);
    float reach = kind == 0 ? 24.0 : kind == 1 ? 8.0 : 2.5;

    vec3 right = normalize(cross(centre, vec3(1e-4, 0.0, 1.0))), up = cross(right, centre);
    vec3 direction = normalize(centre + (right * p3d_Color.x + up * p3d_Color.y) * radius * reach);
    gl_Position = to_clip(direction);
    v_disc = vec3(p3d_Color.xy * reach, pixel / radius);
    v_lit = vec4(u_to_sun * mat3(right, up, -centre), kind);

    vec4 clip = to_clip(centre);
    vec2 uv = 0.5 + 0.5 * clip.xy / max(clip.w, 1e-3);
    vec3 above_horizon = vec3(centre.xy, max(centre.z, acron_sky_frame.z));
    vec3 transmittance = aerial_perspective(uv, above_horizon, SKY_M).transmittance;
    vec3 tint = vec3(1.0 + p3d_Color.w, 1.0, 1.0 - 1.3 * p3d_Color.w);
    v_radiance =
        transmittance * tint * u_celestial_light[kind] * p3d_Color.z / (ACRON_PI * radius * radius);
    if (v_radiance.r < 0.003) gl_Position = HIDDEN;
}
