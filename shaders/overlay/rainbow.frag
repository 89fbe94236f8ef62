// The primary and secondary rainbows, in sunlit rain that nothing hides.
#pragma include "../temporal/upsample.glsl"
#pragma include "../air/lookup.glsl"

uniform sampler2D u_scene_depth;
uniform sampler2D u_shaft_sunlit;

out vec4 o_colour;

vec3 band(float angle_deg, vec3 middles_deg, float width_deg) {
    vec3 off = (angle_deg - middles_deg) / width_deg;
    return exp(-off * off);
}

void main() {
    vec2 uv = gl_FragCoord.xy / u_size;
    vec3 ray = lens_ray(uv), direction = normalize(ray);
    float angle_deg = degrees(acos(clamp(-dot(direction, acron_to_light), -1.0, 1.0)));
    // Descartes's angles for red, green and blue. Light piles up at them, and spills inside the
    // first bow and outside the second, which leaves Alexander's dark band between.
    const vec3 FIRST_DEG = vec3(42.1, 41.4, 40.6), SECOND_DEG = vec3(50.7, 51.9, 53.2);
    vec3 inside = smoothstep(0.0, 1.0, FIRST_DEG - angle_deg)
        * (0.1 + 0.3 * exp(-0.25 * abs(FIRST_DEG - angle_deg)));
    vec3 phase = vec3(1.0, 0.85, 0.9) * band(angle_deg, FIRST_DEG, 0.55) + inside
        + 0.16 * band(angle_deg, SECOND_DEG, 1.0);

    RainShafts shafts = shafts_at(uv);
    float t_m = surface_distance_m(textureLod(u_scene_depth, uv, 0.0).r, ray);
    float crossed = 1.0 - exp(-depth_before(shafts.levels_m, shafts.opacity, t_m));
    float seen = textureLod(u_shaft_sunlit, uv, 0.0).r
        * min(1.5 * crossed / (shafts.opacity + 1e-4), 1.0)
        * (1.0 - cloud_before(uv, shafts.levels_m.y).a);
    o_colour = vec4(acron_key_light_at(vec3(0.0)) * phase * seen * (0.7 / (4.0 * ACRON_PI)), 0.0);
}
