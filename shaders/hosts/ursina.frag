#version 330
// An Ursina entity in the weather: cloud shadow, wetness and snow, and the game's own lamps.
#pragma include "../acron/surface.glsl"

const int LIGHTS = 4;  // The first is the weather's sun.
const float GLOSS = 0.15;

uniform sampler2D p3d_Texture0;
uniform vec4 p3d_ColorScale;
uniform struct {
    vec4 color;
    vec4 position;
    vec3 attenuation;
    vec3 spotDirection;
    float spotCosCutoff;
    sampler2DShadow shadowMap;
    mat4 shadowViewMatrix;
} p3d_LightSource[LIGHTS];

in vec3 v_position;
in vec3 v_normal;
in vec4 v_colour;
in vec2 v_uv;
out vec4 o_colour;

// Many of Ursina's meshes have no normals. Those that stray far from their face give way to it.
vec3 surface_normal() {
    vec3 face = normalize(cross(dFdx(v_position), dFdy(v_position)));
    return dot(v_normal, face) > 0.8 * length(v_normal) ? normalize(v_normal) : face;
}

float sunlit(vec3 normal) {
    mat4 to_map = p3d_LightSource[0].shadowViewMatrix;
    float texel = 1.0 / float(textureSize(p3d_LightSource[0].shadowMap, 0).x);
    // Lifted by two texels, or a surface would shadow itself.
    float lift = 2.0 * texel / length(vec3(to_map[0].x, to_map[1].x, to_map[2].x));
    vec4 on_map = to_map * vec4(v_position + lift * normal, 1.0);
    bool mapped = texel < 1.0 && all(lessThan(abs(on_map.xyz / on_map.w - 0.5), vec3(0.5)));
    return mapped ? textureProj(p3d_LightSource[0].shadowMap, on_map) : 1.0;
}

vec3 lamplight(vec3 normal) {
    vec3 light = vec3(0.0);
    for (int i = 1; i < LIGHTS; i++) {
        vec3 to_lamp = p3d_LightSource[i].position.xyz - v_position;
        float far = length(to_lamp);
        to_lamp /= far;
        float cone =
            step(p3d_LightSource[i].spotCosCutoff, -dot(to_lamp, p3d_LightSource[i].spotDirection));
        float fade = max(dot(p3d_LightSource[i].attenuation, vec3(1.0, far, far * far)), 1.0);
        light += p3d_LightSource[i].color.rgb * p3d_LightSource[i].position.w
            * max(dot(normal, to_lamp), 0.0) * cone / fade;
    }
    return light;
}

void main() {
    vec4 base_colour = texture(p3d_Texture0, v_uv) * p3d_ColorScale * v_colour;
    vec3 albedo = 0.8 * pow(max(base_colour.rgb, 0.0), vec3(2.2));  // Ursina's colours are sRGB.
    vec3 normal = surface_normal(), offset_m = acron_offset_m(v_position);
    AcronWeather weather = acron_weather(offset_m);
    weather.direct *= sunlit(normal);
    vec3 daylit = acron_shade(weather, offset_m, acron_direction(normal), albedo, GLOSS);
    o_colour = vec4(daylit + albedo * lamplight(normal), base_colour.a);
}
