#version 330
// Any glTF model, as acron/viewer/gltf lays it out.
#pragma include "acron/place.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform mat3 p3d_NormalMatrix;

in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 colour;
in vec2 base_uv;
in vec2 emission_uv;
in vec2 specular_uv;
out vec3 v_offset_m;
out vec3 v_normal;
out vec4 v_colour;
out vec2 v_base_uv;
out vec2 v_emission_uv;
out vec2 v_specular_uv;

void main() {
    vec4 view = p3d_ModelViewMatrix * p3d_Vertex;
    v_offset_m = acron_offset_m(view.xyz);
    v_normal = acron_direction(p3d_NormalMatrix * p3d_Normal);
    v_colour = colour;
    v_base_uv = base_uv;
    v_emission_uv = emission_uv;
    v_specular_uv = specular_uv;
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
