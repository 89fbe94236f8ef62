#pragma once
// Reads the air pass's outputs. A pass that is short of samplers defines READS_AIR_ATLAS, and gets
// all four through one. The shafts' levels are in km, and both of the shafts' outputs are
// premultiplied by their opacity.

#ifdef READS_AIR_ATLAS
uniform sampler2D u_air_atlas;

vec4 air_atlas_at(vec2 quarter, vec2 uv) {
    // A little over half a texel, so that no rounding blends in the next quarter.
    vec2 inset = 0.501 / textureSize(u_air_atlas, 0);
    return textureLod(u_air_atlas, quarter + clamp(0.5 * uv, inset, 0.5 - inset), 0.0);
}

vec4 air_sunlit_at(vec2 uv) { return air_atlas_at(vec2(0.0, 0.0), uv); }
vec4 air_shaded_at(vec2 uv) { return air_atlas_at(vec2(0.5, 0.0), uv); }
vec4 shaft_levels_at(vec2 uv) { return air_atlas_at(vec2(0.0, 0.5), uv); }
vec4 shaft_light_at(vec2 uv) { return air_atlas_at(vec2(0.5, 0.5), uv); }
#else
uniform sampler2D u_air_sunlit;
uniform sampler2D u_air_shaded;
uniform sampler2D u_shaft_levels;
uniform sampler2D u_shaft_light;

vec4 air_sunlit_at(vec2 uv) { return textureLod(u_air_sunlit, uv, 0.0); }
vec4 air_shaded_at(vec2 uv) { return textureLod(u_air_shaded, uv, 0.0); }
vec4 shaft_levels_at(vec2 uv) { return textureLod(u_shaft_levels, uv, 0.0); }
vec4 shaft_light_at(vec2 uv) { return textureLod(u_shaft_light, uv, 0.0); }
#endif
