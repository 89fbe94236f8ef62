#pragma once
// Camera rays, and their intersections with levels of the curved earth.
#pragma include "../acron/place.glsl"

const float SKY_M = 1e6;  // The distance that stands for the sky.
const vec4 HIDDEN = vec4(2.0, 2.0, 0.0, 1.0);  // A vertex off the screen.

uniform vec3 u_ray_centre;     // A ray is centre + x right + y up, for x and y in -1..1.
uniform vec3 u_ray_right;
uniform vec3 u_ray_up;
uniform vec3 u_clip_x;         // The inverse: an offset to clip coordinates.
uniform vec3 u_clip_y;
uniform vec3 u_clip_w;
uniform vec2 u_inverse_depth;  // 1 / metres ahead is x - y depth.
uniform float u_lowest_m;      // No land or camera lies below this.
uniform vec2 u_size;           // Of the picture, in pixels.

vec3 lens_ray(vec2 uv) {
    return u_ray_centre + (2.0 * uv.x - 1.0) * u_ray_right + (2.0 * uv.y - 1.0) * u_ray_up;
}

vec4 to_clip(vec3 offset_m) {
    return vec4(offset_m * mat3(u_clip_x, u_clip_y, vec3(0.0)), dot(offset_m, u_clip_w));
}

float scene_distance_m(float depth, float ray_length) {
    return depth < 1.0 ? ray_length / (u_inverse_depth.x - u_inverse_depth.y * depth) : SKY_M;
}

// The flat-world offset of a point on a straight ray: as the earth drops, the ray climbs.
vec3 along_ray(vec3 direction, float t_m) {
    vec3 offset_m = direction * t_m;
    offset_m.z += acron_drop_m(offset_m.xy);
    return offset_m;
}

// The span of a ray that lies below a level, or (SKY_M, SKY_M) if none of it does.
vec2 span_below(vec3 direction, float level_m) {
    float bend = max(acron_drop_m(direction.xy), 1e-12);  // Straight up or down has no bend.
    float above_m = acron_camera_m.z - level_m;
    float square = direction.z * direction.z - 4.0 * bend * above_m;
    // This form of the roots keeps its precision when the bend is slight.
    float q = -0.5 * (direction.z + (direction.z < 0.0 ? -1.0 : 1.0) * sqrt(max(square, 1e-20)));
    vec2 roots = vec2(q / bend, above_m / q);
    vec2 span_m = clamp(vec2(min(roots.x, roots.y), max(roots.x, roots.y)), 0.0, SKY_M);
    return square > 0.0 && span_m.y > 0.0 ? span_m : vec2(SKY_M);
}

// The first span of a ray that lies between two levels. If there is none, it is empty.
vec2 span_between(vec3 direction, float low_m, float high_m) {
    vec2 below_m = span_below(direction, high_m), under_m = span_below(direction, low_m);
    return under_m.x == 0.0 ? vec2(under_m.y, below_m.y) : min(below_m, under_m.x);
}

// The distance to the fallback ground plane, or SKY_M above the horizon.
float ground_plane_distance_m(vec3 direction) {
    float above_m = max(acron_camera_m.z - acron_ground_m, 1.0);
    float square = direction.z * direction.z - 4.0 * acron_drop_m(direction.xy) * above_m;
    bool meets = square > 0.0 && direction.z < 0.0;
    return meets ? 2.0 * above_m / (sqrt(square) - direction.z) : SKY_M;
}

// The distance along a camera ray to the host's scene, or else to the ground plane.
float surface_distance_m(float depth, vec3 ray) {
    float length_squared = dot(ray, ray), inverse = inversesqrt(length_squared);
    return depth < 1.0 ? scene_distance_m(depth, length_squared * inverse)
                       : ground_plane_distance_m(ray * inverse);
}
