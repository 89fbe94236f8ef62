#version 330
// A glTF model's base colour, roughness and emission, in the weather's light, wetness and snow.
#pragma include "acron/surface.glsl"

uniform vec4 base_colour;
uniform vec4 emission_and_unlit;
uniform vec4 specular_and_roughness;
uniform vec2 alpha_cutoff_and_blend;
uniform sampler2D base_texture;
uniform sampler2D emission_texture;
uniform sampler2D specular_texture;

in vec3 v_offset_m;
in vec3 v_normal;
in vec4 v_colour;
in vec2 v_base_uv;
in vec2 v_emission_uv;
in vec2 v_specular_uv;
out vec4 o_colour;

const float DIELECTRIC_SPECULAR = 0.04;

void main() {
    vec4 base = base_colour * v_colour * texture(base_texture, v_base_uv);
    // A specular-glossiness material keeps a metal's colour here, and not in its diffuse colour.
    vec3 metal = specular_and_roughness.rgb * texture(specular_texture, v_specular_uv).rgb;
    metal = max(metal - DIELECTRIC_SPECULAR, 0.0);
    vec3 albedo = base.rgb * (1.0 - max(metal.r, max(metal.g, metal.b))) + metal;

    vec3 face = cross(normalize(dFdx(v_offset_m)), normalize(dFdy(v_offset_m)));
    vec3 normal = gl_FrontFacing ? v_normal : -v_normal;
    normal = normalize(dot(normal, normal) > 1e-12 ? normal : face);
    float gloss = mix(0.6, 0.2, specular_and_roughness.a);
    vec3 colour = acron_shade(acron_weather(v_offset_m), v_offset_m, normal, albedo, gloss);
    colour += emission_and_unlit.rgb * texture(emission_texture, v_emission_uv).rgb;
    // Without the margin, rounding would speckle a part whose alpha is exactly the cutoff.
    if (base.a < alpha_cutoff_and_blend.x - 1e-5) discard;
    o_colour = vec4(
        mix(colour, base.rgb, emission_and_unlit.a), mix(1.0, base.a, alpha_cutoff_and_blend.y));
}
