// The air atlas pass: copies four of the air pass's outputs into the quarters of one texture, so
// that the ray march reads them through one sampler.
#pragma include "outputs.glsl"

out vec4 o_texel;

void main() {
    ivec2 size = textureSize(u_air_sunlit, 0), pixel = ivec2(gl_FragCoord.xy);
    bvec2 second = greaterThanEqual(pixel, size);
    ivec2 at = pixel - size * ivec2(second);
    o_texel = second.y
        ? (second.x ? texelFetch(u_shaft_light, at, 0) : texelFetch(u_shaft_levels, at, 0))
        : (second.x ? texelFetch(u_air_shaded, at, 0) : texelFetch(u_air_sunlit, at, 0));
}
