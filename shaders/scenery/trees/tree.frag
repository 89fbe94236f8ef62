#version 330
// A tree's leaves, lit by the normals in the tree atlas.
#pragma include "acron/surface.glsl"

uniform sampler2D trees;  // the normal to the right and up, ambient occlusion, coverage

const vec3 BARK = vec3(0.045, 0.037, 0.028);

in vec3 v_offset_m;
in vec2 v_uv;
flat in vec3 v_right;
flat in vec3 v_up;
flat in vec3 v_leaf;
flat in vec3 v_to_light;
flat in vec3 v_direct;
flat in vec3 v_ambient;
flat in float v_snow;
out vec4 o_colour;

void main() {
    vec4 leaf = texture(trees, v_uv);
    if (leaf.a < 0.45) discard;

    AcronWeather weather = AcronWeather(v_to_light, v_direct, v_ambient, 0.0, 0.0, v_snow, 0.0);
    vec2 across = 2.0 * leaf.rg - 1.0;
    float facing = sqrt(max(1.0 - dot(across, across), 0.0));
    vec3 normal = across.x * v_right + across.y * v_up - facing * normalize(v_offset_m);
    // Wrap lighting: leaves are translucent, so a crown is lit some way round its far side.
    normal = normalize(normal + 0.35 * weather.to_light + vec3(0.0, 0.0, 0.15));
    vec3 albedo = mix(BARK, v_leaf * leaf.b, smoothstep(0.03, 0.16, leaf.b));
    o_colour = vec4(acron_matte(weather, normal, albedo, 0.0).rgb, 1.0);
}
