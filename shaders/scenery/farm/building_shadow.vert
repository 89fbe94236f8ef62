#version 330
// A building, cast into a shadow map.
#pragma include "scenery/common/shadow_map.glsl"

uniform vec3 map_m;     // the middle's x and y, and the half width
uniform vec2 map_slope;
uniform vec2 placed_m;  // the model's origin, from the site

in vec4 p3d_Vertex;

void main() {
    vec3 point_m = p3d_Vertex.xyz + vec3(placed_m - map_m.xy, 0.0);
    gl_Position = vec4(shadow_coords(point_m, map_m.z, map_slope), 1.0);
}
