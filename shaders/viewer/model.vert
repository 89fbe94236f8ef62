#version 330
// Any glTF model.
#pragma include "acron/place.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_TextureMatrix;
uniform mat3 p3d_NormalMatrix;

in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 p3d_Color;
in vec2 p3d_MultiTexCoord0;
out vec3 v_offset_m;
out vec3 v_normal;
out vec4 v_colour;
out vec2 v_uv;

void main() {
    vec4 view = p3d_ModelViewMatrix * p3d_Vertex;
    v_offset_m = acron_offset_m(view.xyz);
    // A mirrored part shows what OpenGL takes for its back, whose normal the pixels turn round.
    float handedness = sign(determinant(mat3(p3d_ModelViewMatrix)));
    v_normal = handedness * acron_direction(p3d_NormalMatrix * p3d_Normal);
    v_colour = p3d_Color;
    v_uv = (p3d_TextureMatrix * vec4(p3d_MultiTexCoord0, 0.0, 1.0)).xy;
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
