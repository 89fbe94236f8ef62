// A soft streak for a drop, a flake or a hailstone, hidden by the scene in front of it.
#pragma include "../common/camera.glsl"

uniform sampler2D u_scene_depth;

in vec2 v_streak;
in vec4 v_colour;
in float v_distance_m;
out vec4 o_colour;

void main() {
    float scene_m = scene_distance_m(texelFetch(u_scene_depth, ivec2(gl_FragCoord.xy), 0).r, 1.0);
    float shape = max(1.0 - dot(v_streak, v_streak), 0.0);
    shape *= shape;
    o_colour = vec4(v_colour.rgb, 1.0) * v_colour.a * shape * step(v_distance_m, scene_m);
}
