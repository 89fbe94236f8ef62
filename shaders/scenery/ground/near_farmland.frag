#version 330
// Farmland about the camera, with fine detail and the shadows of trees.
#pragma include "scenery/ground/ground_weather.glsl"
#pragma include "scenery/ground/farmland.glsl"
#pragma include "scenery/ground/object_shadows.glsl"

in vec3 v_offset_m;
in vec2 v_at_m;
out vec4 o_colour;

void main() {
    float detail = detail_at(v_offset_m);
    GroundSurface land = farmland_surface(v_at_m, v_offset_m, detail);
    AcronWeather weather = ground_weather(v_offset_m);
    weather.direct *= object_shadow(v_at_m, detail, land.pixel_m);
    vec3 normal = vegetation_normal(land.normal, land.gloss, weather.to_light);
    o_colour = vec4(acron_shade(weather, v_offset_m, normal, land.albedo, land.gloss), 1.0);
}
