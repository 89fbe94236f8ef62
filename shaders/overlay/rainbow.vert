// A cone of directions about the antisolar point, wide enough for both bows.
#pragma include "../common/camera.glsl"

uniform vec3 acron_to_light;

in vec4 p3d_Vertex;  // A unit vector across the cone (xy), or zero for its axis.

void main() {
    const float WIDEST_TANGENT = 1.55;  // 57 degrees
    vec3 right = normalize(cross(acron_to_light, vec3(1e-4, 0.0, 1.0)));
    vec3 across = right * p3d_Vertex.x + cross(right, acron_to_light) * p3d_Vertex.y;
    gl_Position = to_clip(across * WIDEST_TANGENT - acron_to_light);
}
