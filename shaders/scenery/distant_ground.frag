#version 330
// The open country, too far off for fine detail or the shadows of trees.
#pragma include "scenery/ground_weather.glsl"
#pragma include "scenery/land.glsl"

in vec3 v_offset_m;
in vec2 v_at_m;
in vec3 v_mirrored_sky;
out vec4 o_colour;

void main() {
    Land land = land_at(v_at_m, v_offset_m, 0.0);
    AcronWeather weather = ground_weather(v_offset_m);
    vec3 normal = catching(land.normal, land.gloss, weather.to_light);
    vec3 sight = normalize(v_offset_m);
    vec3 colour = acron_shade_under(v_mirrored_sky, weather, sight, normal, land.albedo, land.gloss);
    o_colour = vec4(colour, 1.0);
}
