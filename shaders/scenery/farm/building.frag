#version 330
// The farm's building materials (boards, tin, glass and cloth), with seams and weathering.
#pragma include "acron/surface.glsl"
#pragma include "scenery/farm/lamps.glsl"
#pragma include "scenery/common/patterns.glsl"
#pragma include "scenery/common/shadow_map.glsl"

uniform struct {
    vec4 baseColor;
    vec4 emission;
    float roughness;
} p3d_Material;
uniform vec3 seams;  // upright and level seams to the metre, and how dark they are
uniform sampler2D mottle;
uniform sampler2DShadow yard_shadows;
uniform vec3 yard_shadows_m;  // the middle's x and y, and the half width
uniform vec2 yard_shadows_slope;

in vec3 v_offset_m;
in vec3 v_point_m;
in vec3 v_normal;
in float v_ambient_occlusion;
in vec4 v_direct;
in vec4 v_ambient;
out vec4 o_colour;

void main() {
    vec3 normal = normalize(v_normal);
    // Along the surface and up it. The buildings stand square to the compass.
    vec2 on_m = vec2(abs(normal.x) > abs(normal.y) ? v_point_m.y : v_point_m.x, v_point_m.z);
    vec2 phase = on_m * seams.xy + 0.5;
    vec2 span = fwidth(phase) + 1e-4;  // never zero, for it divides
    float seam = max(
        line_coverage(distance_to_integer(phase.x), 0.14, span.x),
        line_coverage(distance_to_integer(phase.y), 0.14, span.y)
    );
    vec2 board = floor(phase);
    float tone = fract(0.618 * board.x * board.x + 0.755 * board.y) - 0.5;
    float resolved = clamp(1.5 - 2.5 * max(span.x, span.y), 0.0, 1.0);
    float stain = texture(mottle, on_m * vec2(0.02, 0.004)).r - 0.5;
    vec3 albedo = p3d_Material.baseColor.rgb
        * (1.0 + (0.2 + seams.z) * stain + resolved * seams.z * (0.4 * tone + 0.14 - seam));
    albedo *= 0.75 + 0.25 * clamp(v_point_m.z, 0.0, 1.0);  // splashed near the ground
    float gloss = 1.0 - p3d_Material.roughness;

    AcronWeather weather = AcronWeather(
        acron_to_light, v_direct.rgb, v_ambient.rgb, v_direct.a, 0.0, v_ambient.a, 0.0);
    // A normal offset, against shadow acne.
    vec3 clear_m = v_point_m + 0.3 * normal + vec3(0.0, 0.0, 0.05);
    weather.direct *= shadow_factor(yard_shadows, clear_m, yard_shadows_m.z, yard_shadows_slope);
    weather.ambient *= v_ambient_occlusion;
    float exposed = smoothstep(0.5, 0.9, v_ambient_occlusion) * clamp(0.5 + normal.z, 0.0, 1.0);
    weather.wetness *= exposed;
    weather.snow *= exposed;

    vec3 colour = acron_shade(weather, v_offset_m, normal, albedo, gloss);
    colour += lamplight(v_point_m, normal, albedo, -normalize(v_offset_m), gloss * weather.wetness);
    o_colour = vec4(colour + 7.0 * lamps_on * p3d_Material.emission.rgb, 1.0);
}
