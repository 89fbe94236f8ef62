#version 330
// A glTF model of buildings, standing square to the compass.
#pragma include "scenery/farm/building_weather.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform vec2 placed_m;  // the model's origin, from the site

in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 p3d_Color;
out vec3 v_offset_m;
out vec3 v_point_m;
out vec3 v_normal;
out float v_ambient_occlusion;

void main() {
    vec4 view = p3d_ModelViewMatrix * p3d_Vertex;
    v_offset_m = acron_offset_m(view.xyz);
    v_point_m = p3d_Vertex.xyz + vec3(placed_m, 0.0);
    v_normal = p3d_Normal;
    v_ambient_occlusion = p3d_Color.r;
    vertex_weather(v_offset_m);
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
