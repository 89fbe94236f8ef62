#version 330
// A puff of chimney smoke: a billboard, somewhere along a bent-over plume.
#pragma include "acron/surface.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform vec3 plume;  // the wind east and north, and the dispersal index

const float LIFE_S = 15.0;  // divides an hour, so that the clock's wrap is not seen
const float LONGEST_M = 80.0;
const vec3 ALBEDO = vec3(0.62, 0.66, 0.72);  // wood smoke is fine, and scatters blue

in vec4 p3d_Vertex;  // the corner, and the puff's phase from 0 to 1
in vec4 randoms;       // each 0 to 1
out vec2 v_corner;
out vec2 v_texture;
out vec4 v_colour;   // radiance, and the optical depth through the middle

void main() {
    float lives = acron_time_s / LIFE_S + p3d_Vertex.z;
    float age = fract(lives);
    float through = age * sqrt(age);  // young puffs are small, and must lie closer together
    float speed_mps = length(plume.xy);
    vec2 drift_m = plume.xy * through * min(LIFE_S, LONGEST_M / (speed_mps + 1e-3));
    // Briggs's two-thirds law. The inversion that makes smoke linger also holds it down.
    float rise_m = 19.0 * pow(through, 0.67) / (pow(0.8 + speed_mps, 0.4) * (0.6 + 0.5 * plume.z));
    float radius_m = 0.45 + 0.13 * rise_m + 0.04 * length(drift_m) + 1.0 * through;

    // Neighbours left the chimney into the same eddy, so the plume meanders as a whole.
    float left = fract((floor(lives) - p3d_Vertex.z) / 8.0);
    vec3 eddy = sin(6.2832 * (left * vec3(11.0, 17.0, 23.0) + vec3(0.0, 0.3, 0.6)))
        + 0.6 * sin(6.2832 * left * vec3(37.0, 29.0, 43.0));
    vec3 wander = vec3(0.42, 0.42, 0.25) * eddy + 0.9 * (randoms.xyz - 0.5);
    vec4 view = p3d_ModelViewMatrix * vec4(vec3(drift_m, rise_m) + (radius_m - 0.45) * wander, 1.0);
    vec3 offset_m = acron_offset_m(view.xyz);

    // A puff at the lens would fill the picture, which is slow on a software renderer.
    float seen = smoothstep(1.5, 3.5, length(offset_m) / radius_m);
    float thinned = pow(1.0 - age, 0.6 + 0.3 / (plume.z + 0.2)) / radius_m;
    float depth = seen * thinned * plume.z * (0.9 + 1.9 * randoms.w) * min(60.0 * age, 1.0);

    AcronWeather weather = acron_weather(offset_m);
    vec3 view_ray = normalize(offset_m);
    float onward = max(dot(view_ray, weather.to_light), 0.0);
    vec3 light = 0.6 * weather.ambient + weather.direct * (0.33 + 0.9 * pow(onward, 4.0));
    // Smoke scatters mostly forward, so it glows before a bright sky.
    vec3 behind = acron_mirrored_sky(weather, view_ray);
    v_colour = vec4(ALBEDO * (light / ACRON_PI + 0.2 * behind), depth);

    v_corner = p3d_Vertex.xy;
    float turn = 6.2832 * randoms.x + 3.0 * age * (randoms.y - 0.5);
    v_texture = randoms.zw + 0.09 * mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * v_corner;
    view.xy += v_corner * radius_m * step(1e-3, depth);
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
