#pragma once
// Level rectangles that keep the weather off what lies beneath them.

uniform vec4 u_roof_place[4];  // Its middle from the camera, and its first half-side's length.
uniform vec4 u_roof_shape[4];  // That side's direction (xy), and the other half-side's length.

bool sheltered(vec3 offset_m) {
    bool under = false;
    for (int roof = 0; roof < u_roof_place.length(); roof++) {
        vec3 from_m = offset_m - u_roof_place[roof].xyz;
        vec2 along = u_roof_shape[roof].xy;
        under = under || from_m.z < 0.0 && abs(dot(from_m.xy, along)) < u_roof_place[roof].w
            && abs(from_m.y * along.x - from_m.x * along.y) < u_roof_shape[roof].z;
    }
    return under;
}
