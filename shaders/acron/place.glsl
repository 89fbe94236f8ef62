#pragma once
// Coordinates. An "offset" is metres east, north and up from the camera, on the flat world.

uniform vec3 acron_camera_m;
uniform float acron_ground_m;     // The site's elevation.
uniform vec3 acron_wind_mps;      // At 10 m.
uniform vec2 acron_wind_run_m;    // How far it has blown in real time; wraps at 1024.
uniform float acron_time_s;       // Real time, for animation; wraps every hour.
uniform vec3 acron_view_x;        // Panda3D's view axes, as unit vectors east, north and up.
uniform vec3 acron_view_y;
uniform vec3 acron_view_z;
uniform float acron_metres_per_unit;
uniform float acron_curvature;    // 1 / (2 x the earth's radius)

vec3 acron_direction(vec3 view_direction) {
    return mat3(acron_view_x, acron_view_y, acron_view_z) * view_direction;
}

vec3 acron_offset_m(vec3 view_position) {
    return acron_direction(view_position) * acron_metres_per_unit;
}

// How far the earth has curved away beneath the camera's level plane.
float acron_drop_m(vec2 offset_m) {
    return dot(offset_m, offset_m) * acron_curvature;
}

vec4 acron_bend(vec4 view_position) {
    vec3 up = vec3(acron_view_x.z, acron_view_y.z, acron_view_z.z);
    float drop = acron_drop_m(acron_offset_m(view_position.xyz).xy) / acron_metres_per_unit;
    return vec4(view_position.xyz - up * drop, view_position.w);
}

// Where a ray enters and leaves the unit cube.
vec2 acron_cube_span(vec3 from, vec3 along) {
    vec3 inverse = 1.0 / (along + 1e-12);  // A ray along a face would give 0 / 0.
    vec3 low = -from * inverse, high = low + inverse;
    vec3 enter = min(low, high), leave = max(low, high);
    return vec2(max(max(enter.x, enter.y), max(enter.z, 0.0)), min(min(leave.x, leave.y), leave.z));
}
