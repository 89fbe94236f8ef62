#version 330
// A town's houses, which sink into the ground's picture of their roofs before the draw distance.
#pragma include "acron/place.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform float draw_distance_m;

in vec4 p3d_Vertex;
in vec4 facing;  // the normal, and the height above the house's foot
in vec4 paint;
out vec3 v_offset_m;
out vec3 v_normal;
out vec3 v_albedo;

void main() {
    vec4 view = p3d_ModelViewMatrix * p3d_Vertex;
    float distance_m = length(acron_offset_m(view.xyz));
    float sunk = smoothstep(0.7 * draw_distance_m, draw_distance_m, distance_m);
    view -= p3d_ModelViewMatrix[2] * sunk * (facing.w + 2.0);
    v_offset_m = acron_offset_m(view.xyz);
    v_normal = facing.xyz;
    v_albedo = paint.rgb;
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
