#version 330
// Its base colour, roughness and emission, in the weather's light, wetness and snow.
#pragma include "acron/surface.glsl"

uniform struct {
    vec4 baseColor;
    vec4 emission;
    float roughness;
} p3d_Material;
uniform sampler2D p3d_TextureModulate;
uniform sampler2D p3d_TextureEmission;
uniform float alpha_cutoff;

in vec3 v_offset_m;
in vec3 v_normal;
in vec4 v_colour;
in vec2 v_uv;
out vec4 o_colour;

void main() {
    vec4 base = p3d_Material.baseColor * v_colour * texture(p3d_TextureModulate, v_uv);
    vec3 normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
    float gloss = mix(0.6, 0.2, p3d_Material.roughness);
    vec3 colour = acron_shade(acron_weather(v_offset_m), v_offset_m, normal, base.rgb, gloss);
    colour += p3d_Material.emission.rgb * texture(p3d_TextureEmission, v_uv).rgb;
    if (base.a < alpha_cutoff) discard;
    o_colour = vec4(colour, base.a);
}
