#version 330
// The level ground about the farm: farmland, with gravel, concrete, fine shadows and lamplight.
#pragma include "acron/puddles.glsl"
#pragma include "scenery/ground/ground_weather.glsl"
#pragma include "scenery/ground/farmland.glsl"
#pragma include "scenery/farm/lamps.glsl"
#pragma include "scenery/common/shadow_map.glsl"

uniform sampler2D yard;  // gravel and concrete outlines, ambient occlusion, wear
uniform sampler2DShadow yard_shadows;
uniform vec3 yard_shadows_m;  // the middle's x and y, and the half width
uniform vec2 yard_shadows_slope;

const vec3 GRAVEL = vec3(0.2, 0.178, 0.142);
const vec3 CONCRETE = vec3(0.25, 0.24, 0.215);
const float OUTLINE_M = 4.0;

in vec3 v_offset_m;
in vec2 v_at_m;
out vec4 o_colour;

void main() {
    float detail = detail_at(v_offset_m);
    GroundSurface land = farmland_surface(v_at_m, v_offset_m, detail);
    vec4 paving = texture(yard, 0.5 * v_at_m / yard_shadows_m.z + 0.5);
    vec2 inside_m = (paving.rg - 0.5) * OUTLINE_M;
    float edge_m = min(land.pixel_m + 0.03, 0.5 * OUTLINE_M);
    float gravel = smoothstep(-edge_m - 0.2, edge_m + 0.2, inside_m.x - 2.0 * land.grain.r);
    float concrete = inside(inside_m.y, edge_m);
    vec3 albedo = mix(land.albedo, GRAVEL * (0.5 + paving.a) * (1.0 + 1.2 * land.grain.g), gravel);
    albedo = mix(albedo, CONCRETE * (0.7 + 0.6 * paving.a + 0.25 * land.grain.g), concrete);

    AcronWeather weather = ground_weather(v_offset_m);
    float worn = paving.a + 0.12 * land.grain.b;
    float puddle = gravel
        * smoothstep(0.0, 0.04, worn - 0.95 + 0.2 * weather.wetness + 0.22 * weather.puddles);
    float gloss = max(mix(land.gloss, 0.12, gravel), max(0.5 * concrete, puddle));
    albedo *= 1.0 - 0.4 * puddle;
    vec3 point_m = vec3(v_at_m, 0.05);
    float lit = shadow_factor(yard_shadows, point_m, yard_shadows_m.z, yard_shadows_slope);
    weather.direct *= mix(1.0, lit, detail);
    weather.ambient *= paving.b;

    vec3 normal = vegetation_normal(land.normal, gloss, weather.to_light);
    normal.xy +=
        puddle * acron_ripples(weather, v_at_m) * clamp(1.5 - 20.0 * land.pixel_m, 0.0, 1.0);
    normal = normalize(normal);
    vec3 to_camera = -normalize(v_offset_m);
    vec3 lamplit = lamplight(point_m, land.normal, albedo, to_camera, gloss * weather.wetness);
    o_colour = vec4(acron_shade(weather, v_offset_m, normal, albedo, gloss) + lamplit, 1.0);
}
