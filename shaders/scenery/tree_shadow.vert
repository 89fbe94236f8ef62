#version 330
// Trees, turned to the light and cast into a shadow map.
#pragma include "scenery/shadow.glsl"
#pragma include "scenery/tree.glsl"

uniform mat4 p3d_ModelViewMatrix;  // the shadow camera looks down on the middle of the map
uniform vec3 map_m;                // the middle's x and y, and the reach
uniform vec2 map_run;

out vec2 v_uv;

void main() {
    Card card = card_facing(vec3(map_run, 1.0));
    vec3 foot_m = vec3((p3d_ModelViewMatrix * p3d_Vertex).xy, 0.0);
    vec3 place = shadow_place(foot_m + card.corner_m, map_m.z, map_run);
    v_uv = card.uv;
    // A tilted card may dip below the ground, and must still shade it.
    gl_Position = vec4(place.xy, min(place.z, 0.89), 1.0);
}
