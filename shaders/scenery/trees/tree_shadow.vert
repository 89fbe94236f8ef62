#version 330
// Trees, turned to the light and cast into a shadow map.
#pragma include "scenery/common/shadow_map.glsl"
#pragma include "scenery/trees/billboard.glsl"

uniform mat4 p3d_ModelViewMatrix;  // the shadow camera looks down on the middle of the map
uniform vec3 map_m;                // the middle's x and y, and the half width
uniform vec2 map_slope;

out vec2 v_uv;

void main() {
    Billboard billboard = billboard_facing(vec3(map_slope, 1.0));
    vec3 foot_m = vec3((p3d_ModelViewMatrix * p3d_Vertex).xy, 0.0);
    vec3 coords = shadow_coords(foot_m + billboard.corner_m, map_m.z, map_slope);
    v_uv = billboard.uv;
    // A tilted billboard may dip below the ground, and must still shade it.
    gl_Position = vec4(coords.xy, min(coords.z, 0.89), 1.0);
}
