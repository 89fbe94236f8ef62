#pragma once
// The extinction of rain and snow. The figures come from acron.physics.

uniform vec2 u_melting_m;  // All that falls is rain below the first height, and snow above the next.

float snow_share_at(float z_m) {
    return clamp((z_m - u_melting_m.x) / (u_melting_m.y - u_melting_m.x), 0.0, 1.0);
}

// Any snow at all outweighs the rain, so its exponent serves for sleet.
float precipitation_per_m(float water_mm_h, float snow_share) {
    float exponent = mix(RAIN_EXPONENT, SNOW_EXPONENT, min(10.0 * snow_share, 1.0));
    return mix(RAIN_PER_M, SNOW_PER_M, snow_share) * pow(max(water_mm_h, 1e-12), exponent);
}
