#version 330
// Farmland that is too far off for fine detail or the shadows of trees.
#pragma include "scenery/ground/ground_weather.glsl"
#pragma include "scenery/ground/farmland.glsl"

in vec3 v_offset_m;
in vec2 v_at_m;
in vec3 v_reflected_sky;
out vec4 o_colour;

void main() {
    GroundSurface land = farmland_surface(v_at_m, v_offset_m, 0.0);
    AcronWeather weather = ground_weather(v_offset_m);
    vec3 normal = vegetation_normal(land.normal, land.gloss, weather.to_light);
    vec3 view_ray = normalize(v_offset_m);
    vec3 colour =
        acron_shade_under(v_reflected_sky, weather, view_ray, normal, land.albedo, land.gloss);
    o_colour = vec4(colour, 1.0);
}
