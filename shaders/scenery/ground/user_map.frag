#version 330
// Land from a user's height map and picture of its cover.
#pragma include "scenery/ground/ground_weather.glsl"
#pragma include "scenery/ground/farmland.glsl"
#pragma include "scenery/ground/painted_cover.glsl"

uniform sampler2D slopes;  // the signed roots of the rise east and north

in vec3 v_offset_m;
in vec2 v_at_m;
out vec4 o_colour;

void main() {
    vec2 uv = (v_at_m / lattice_m + 0.5) / vec2(textureSize(slopes, 0));
    vec2 root = 4.0 * texture(slopes, uv).rg - 2.0;
    vec3 bare = normalize(vec3(-root * abs(root), 1.0));
    GroundSurface land = painted_surface(cover_code(v_at_m), v_at_m, v_offset_m, bare);
    AcronWeather weather = ground_weather(v_offset_m);
    vec3 normal = vegetation_normal(land.normal, land.gloss, weather.to_light);
    o_colour = vec4(acron_shade(weather, v_offset_m, normal, land.albedo, land.gloss), 1.0);
}
