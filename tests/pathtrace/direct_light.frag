// The direct light of cloud/march.frag, with no sky, ground or air. It follows direct_light.glsl.

in vec2 v_uv;
out vec4 o_cloud;

void main() {
    vec3 direction = normalize(lens_ray(v_uv));
    vec2 jitter = jitter_at(gl_FragCoord.xy);
    vec2 span_m = cloud_span(direction);
    if (HEROES == 0) span_m.y = min(span_m.y, 40000.0);  // Farther off, the map repeats.
    March march = march_clouds(direction, span_m, jitter);
    float opacity = min((1.0 - exp(-march.depth)) / (1.0 - exp(-OPAQUE_DEPTH)), 1.0);

    vec3 weights = scattering_weights(dot(direction, acron_to_light));
    o_cloud = vec4(0.0);
    for (int point = 0; point < LIGHT_POINTS; point++) {
        vec3 offset_m = along_ray(direction, march.points_m[point] + 0.01);
        float light_jitter = 0.25 + 0.5 * fract(jitter.x + 0.38 * point);
        float radiance =
            direct_light(envelope_at(offset_m), offset_m, direction, weights, light_jitter);
        o_cloud += (min(opacity, march.ends[point]) - o_cloud.a) * vec4(vec3(radiance), 1.0);
        if (opacity <= march.ends[point]) break;
    }
}
