// A full-screen triangle.
in vec4 p3d_Vertex;
out vec2 v_uv;

void main() {
    gl_Position = vec4(p3d_Vertex.xy, 0.0, 1.0);
    v_uv = 0.5 * p3d_Vertex.xy + 0.5;
}
