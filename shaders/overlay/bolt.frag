// A lightning channel's core and glow, hidden by the scene and by cloud in front of it.
#pragma include "../temporal/upsample.glsl"

uniform sampler2D u_scene_depth;

in vec3 v_radiance;
in float v_across;  // In pixels.
in float v_distance_m;
out vec4 o_colour;

void main() {
    vec2 uv = gl_FragCoord.xy / u_size;
    float scene_m = scene_distance_m(textureLod(u_scene_depth, uv, 0.0).r, length(lens_ray(uv)));
    float clear = (1.0 - cloud_before(uv, v_distance_m).a) * step(v_distance_m, scene_m);
    float glow = max(1.0 - 0.2 * abs(v_across), 0.0);
    float shape = exp(-2.2 * v_across * v_across) + 0.012 * glow * glow;
    o_colour = vec4(v_radiance * shape * clear * clear, 0.0);
}
