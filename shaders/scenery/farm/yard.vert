#version 330
// Level ground: a mesh in its own place, bent by the earth's curvature.
#pragma include "scenery/ground/ground_weather.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;

in vec4 p3d_Vertex;
out vec3 v_offset_m;
out vec2 v_at_m;

void main() {
    vec4 view = p3d_ModelViewMatrix * p3d_Vertex;
    v_offset_m = acron_offset_m(view.xyz);
    v_at_m = p3d_Vertex.xy;
    vertex_weather(v_offset_m);
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
