// The shadows of trees and farms on the country about the camera.
#pragma include "scenery/shadow.glsl"

uniform sampler2DShadow country_shadows;
uniform vec3 country_shadows_m;  // the middle's x and y, and the reach
uniform vec2 country_shadows_run;

// The share of direct light that arrives.
float country_light(vec2 at_m, float detail, float pixel_m) {
    vec3 point_m = vec3(at_m - country_shadows_m.xy, 0.2);
    float lit = unshaded(country_shadows, point_m, country_shadows_m.z, country_shadows_run);
    // The map has no mipmaps, so it gives way before it would shimmer.
    return mix(1.0, lit, detail * clamp(1.3 - pixel_m / 12.0, 0.0, 1.0));
}
