// The shadows of trees and farms on the ground about the camera.
#pragma include "scenery/common/shadow_map.glsl"

uniform sampler2DShadow object_shadows;
uniform vec3 object_shadows_m;  // the middle's x and y, and the half width
uniform vec2 object_shadows_slope;

// The share of direct light that arrives.
float object_shadow(vec2 at_m, float detail, float pixel_m) {
    vec3 point_m = vec3(at_m - object_shadows_m.xy, 0.2);
    float lit = shadow_factor(object_shadows, point_m, object_shadows_m.z, object_shadows_slope);
    // The map has no mipmaps, so it fades out before it would alias.
    return mix(1.0, lit, detail * clamp(1.3 - pixel_m / 12.0, 0.0, 1.0));
}
