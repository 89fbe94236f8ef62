#version 330
// The windsock: a sleeve modelled along x, turned downwind, drooping and fluttering.
#pragma include "scenery/farm/building_weather.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform vec3 swivel_m;
uniform vec3 windsock;  // the unit direction downwind, and how far the wind fills it, 0 to 1

const float LENGTH_M = 3.6;
const int LINKS = 6;

in vec4 p3d_Vertex;
in vec3 p3d_Normal;
out vec3 v_offset_m;
out vec3 v_point_m;
out vec3 v_normal;
out float v_ambient_occlusion;

// The sleeve fills from its mouth, and what is not filled hangs.
float droop(float along) {
    return 1.5 * smoothstep(-0.1, 0.3 + 0.8 * windsock.z, along - windsock.z * windsock.z + 0.1);
}

void main() {
    float along = p3d_Vertex.x / LENGTH_M;
    vec3 downwind = vec3(windsock.xy, 0.0), side = vec3(-windsock.y, windsock.x, 0.0);
    vec3 spine_m = swivel_m + 0.3 * downwind;
    for (int link = 0; link < LINKS; ++link) {
        float angle = droop(along * (link + 0.5) / LINKS);
        spine_m += p3d_Vertex.x / LINKS * (cos(angle) * downwind - vec3(0, 0, sin(angle)));
    }
    // Whole cycles in a second, so that the clock's wrap is not seen.
    vec2 flutter = sin(6.2832 * (fract(vec2(2.0, 3.0) * acron_time_s) - vec2(1.1, 0.8) * along));
    spine_m += windsock.z * along * along * vec3(0.16 * flutter.x * side.xy, 0.07 * flutter.y);

    float angle = droop(along);
    vec3 forward = cos(angle) * downwind - vec3(0, 0, sin(angle));
    mat3 section = mat3(forward, side, cross(forward, side));
    v_point_m = spine_m + section * vec3(0.0, p3d_Vertex.y, p3d_Vertex.z * (1.0 - 0.35 * angle));
    v_normal = section * p3d_Normal;
    v_ambient_occlusion = 1.0;

    vec4 view = p3d_ModelViewMatrix * vec4(v_point_m, 1.0);
    v_offset_m = acron_offset_m(view.xyz);
    vertex_weather(v_offset_m);
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
