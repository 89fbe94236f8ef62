#version 330
// The farmland, with patches of other cover.
#pragma include "scenery/ground_weather.glsl"
#pragma include "scenery/land.glsl"
#pragma include "scenery/cover.glsl"
#pragma include "scenery/shadow.glsl"

uniform sampler2DShadow country_shadows;
uniform vec3 country_shadows_m;  // the middle's x and y, and the reach
uniform vec2 country_shadows_run;

in vec3 v_offset_m;
in vec2 v_at_m;
out vec4 o_colour;

void main() {
    float detail = detail_at(v_offset_m);
    Land land = land_at(v_at_m, v_offset_m, detail);
    int code = cover_code(v_at_m);
    Land painted = covered(code, v_at_m, v_offset_m, land.normal);
    if (code != UNPAINTED) land = painted;

    AcronWeather weather = ground_weather(v_offset_m);
    vec3 point_m = vec3(v_at_m - country_shadows_m.xy, 0.2);
    float lit = unshaded(country_shadows, point_m, country_shadows_m.z, country_shadows_run);
    weather.direct *= mix(1.0, lit, detail * clamp(1.3 - land.pixel_m / 12.0, 0.0, 1.0));
    vec3 normal = catching(land.normal, land.gloss, weather.to_light);
    o_colour = vec4(acron_shade(weather, v_offset_m, normal, land.albedo, land.gloss), 1.0);
}
