#pragma once
// The extinction of rain and snow. The figures come from acron.physics.

uniform vec2 u_melting_m;  // All is rain below the first height, and snow above the second.

float snow_share_at(float z_m) {
    return clamp((z_m - u_melting_m.x) / (u_melting_m.y - u_melting_m.x), 0.0, 1.0);
}

float precipitation_per_m(float water_mm_h, float snow_share) {
    vec2 rates_mm_h = max(water_mm_h * vec2(1.0 - snow_share, snow_share), 1e-20);
    return dot(vec2(RAIN_PER_M, SNOW_PER_M), pow(rates_mm_h, vec2(RAIN_EXPONENT, SNOW_EXPONENT)));
}
