#version 330
// Plain walls and roofs.
#pragma include "acron/surface.glsl"

in vec3 v_offset_m;
in vec3 v_normal;
in vec3 v_albedo;
out vec4 o_colour;

void main() {
    AcronWeather weather = acron_weather(v_offset_m);
    o_colour = vec4(acron_shade(weather, v_offset_m, v_normal, v_albedo, 0.3), 1.0);
}
