#pragma once
// Rings that raindrops spread over standing water.
#pragma include "surface.glsl"

// The slope of the water at a world point, in metres. One drop lands in each cell in turn.
vec2 acron_ripples(AcronWeather weather, vec2 point_m) {
    vec2 slope = vec2(0.0);
    for (int layer = 0; layer < 2; layer++) {
        vec2 at = point_m * 3.0 + 0.47 * layer, cell = floor(at);
        vec3 random = fract(
            dot(cell, vec2(0.7549, 0.5698)) * vec3(13.0, 29.0, 47.0) + cell.x * cell.y * 0.318);
        vec2 from_drop = fract(at) - 0.35 - 0.3 * random.xy;
        float age = fract(1.5 * acron_time_s + random.z), reach = length(from_drop) + 1e-4;
        float behind = (0.35 * age - reach) * 14.0;
        float ring = sin(4.0 * behind) * max(1.0 - behind * behind, 0.0) * (1.0 - age);
        slope +=
            from_drop / reach * ring * step(fract(7.0 * random.x), 0.25 * sqrt(weather.rain_mm_h));
    }
    return 0.22 * slope;
}
