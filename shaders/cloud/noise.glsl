#pragma once
// The 3-D billow and fibre noise. Each layer of the array holds two slices, so that one 2-D fetch
// replaces a 3-D one, which costs a software renderer twice as much.

uniform sampler2DArray u_noise;

vec2 noise_at(vec3 uvw) {
    float slice = uvw.z * NOISE_TEXELS - 0.5, below = floor(slice);
    vec4 both = textureLod(u_noise, vec3(uvw.xy, int(below) & (NOISE_TEXELS - 1)), 0.0);
    return mix(both.rg, both.ba, slice - below);
}

// Blue noise, kept in the array's last layer to save a sampler.
vec2 jitter_at(vec2 pixel) {
    return texelFetch(u_noise, ivec3(ivec2(pixel) & (NOISE_TEXELS - 1), NOISE_TEXELS), 0).rg;
}

// Nearest-texel noise, for where its texels are too small to be seen.
vec2 unfiltered_noise_at(vec3 uvw) {
    return texelFetch(u_noise, ivec3(floor(uvw * NOISE_TEXELS)) & (NOISE_TEXELS - 1), 0).rg;
}
