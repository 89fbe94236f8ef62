// Per-vertex weather for buildings, which are small beside any cloud's shadow.
#pragma include "acron/surface.glsl"

out vec4 v_direct;   // and the wetness
out vec4 v_ambient;  // and the snow

void vertex_weather(vec3 offset_m) {
    AcronWeather weather = acron_weather(offset_m);
    v_direct = vec4(weather.direct, weather.wetness);
    v_ambient = vec4(weather.ambient, weather.snow);
}
