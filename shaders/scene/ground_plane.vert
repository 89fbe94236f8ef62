// A cone of directions that covers all below the horizon, at the far plane.
#pragma include "../common/camera.glsl"

uniform vec3 acron_sky_frame;

in vec4 p3d_Vertex;  // A bearing (xy), or zero for straight down.

void main() {
    // The flat faces lie inside the true cone, so it opens a little wider.
    float sine = acron_sky_frame.z + 0.02;
    vec3 rim = vec3(p3d_Vertex.xy * sqrt(1.0 - sine * sine), sine);
    gl_Position = to_clip(p3d_Vertex.xy == vec2(0.0) ? vec3(0.0, 0.0, -1.0) : rim).xyww;
}
