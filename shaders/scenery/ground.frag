#version 330
// The open country about the camera.
#pragma include "scenery/ground_weather.glsl"
#pragma include "scenery/land.glsl"
#pragma include "scenery/country_shadows.glsl"

in vec3 v_offset_m;
in vec2 v_at_m;
out vec4 o_colour;

void main() {
    float detail = detail_at(v_offset_m);
    Land land = land_at(v_at_m, v_offset_m, detail);
    AcronWeather weather = ground_weather(v_offset_m);
    weather.direct *= country_light(v_at_m, detail, land.pixel_m);
    vec3 normal = catching(land.normal, land.gloss, weather.to_light);
    o_colour = vec4(acron_shade(weather, v_offset_m, normal, land.albedo, land.gloss), 1.0);
}
