#pragma once
// Gusts: patches of stronger wind that run over the land with it.
#pragma include "acron/place.glsl"

uniform sampler2D mottle;  // how crops vary; a wood's light and normal

// From -0.5 to 0.5.
float gust_at(vec2 at_m) {
    return textureLod(mottle, (at_m - acron_wind_run_m) / 256.0, 1.0).r - 0.5;
}
