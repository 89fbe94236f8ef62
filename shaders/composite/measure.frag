// The measure pass: distance and cloud opacity, for read-back.
#pragma include "../temporal/upsample.glsl"

uniform sampler2D u_scene_depth;

in vec2 v_uv;
out vec4 o_measures;

void main() {
    float t_m = surface_distance_m(textureLod(u_scene_depth, v_uv, 0.0).r, lens_ray(v_uv));
    o_measures = vec4(t_m, cloud_before(v_uv, t_m).a, t_m < SKY_M ? 0.0 : 1.0, 1.0);
}
