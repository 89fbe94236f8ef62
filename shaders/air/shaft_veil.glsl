#pragma once
// Adds the rain shafts that the air pass found to a veil.
#pragma include "veil.glsl"

// The share of the shafts' optical depth that lies before a distance.
float shafts_crossed(vec4 extent, float t_m) {
    float along = min(0.001 * t_m * extent.x / (extent.y + 1e-6) + 1e-9, 1.0);
    return pow(along, (extent.x + 1e-6) / (extent.z + 1e-6));
}

Veil with_shafts(Veil veil, vec4 shaft, float depth) {
    float through = exp(-depth);
    return Veil(
        veil.transmittance * through, mix(shaft.rgb / (shaft.a + 1e-5), veil.light, through));
}
