// The history bounds pass: over each ray's 3x3 neighbourhood, the bounds that the history is
// clamped to, and the cloud's filtered distance.
uniform sampler2D u_marched;
uniform sampler2D u_marched_distance;
uniform sampler2D u_marched_levels;

// The least opacity and the least green beyond what the opacity explains; then the most of each.
layout(location = 0) out vec4 o_bounds;
// Opacity; the mean in km, premultiplied; its weight; the mean green of opaque cloud.
layout(location = 1) out vec4 o_distance;
layout(location = 2) out vec4 o_levels;  // In km: see common/depth_levels.glsl.

void main() {
    vec2 texel = 1.0 / textureSize(u_marched, 0), uv = gl_FragCoord.xy * texel;
    vec2 neighbours[9], sum = vec2(0.0, 1e-3);
    for (int index = 0; index < 9; index++) {
        ivec2 block = ivec2(gl_FragCoord.xy) + ivec2(index % 3, index / 3) - 1;
        block = clamp(block, ivec2(0), textureSize(u_marched, 0) - 1);
        neighbours[index] = texelFetch(u_marched, block, 0).ga;
        sum += neighbours[index];
    }
    float green = sum.x / sum.y;
    vec2 low = vec2(1e4), high = vec2(-1e4);
    for (int index = 0; index < 9; index++) {
        vec2 opacity_green =
            vec2(neighbours[index].y, neighbours[index].x - neighbours[index].y * green);
        low = min(low, opacity_green);
        high = max(high, opacity_green);
    }
    // A contrail may lie between the rays, and must stay in the history all the same.
    if (fract(texelFetch(u_marched_distance, ivec2(gl_FragCoord.xy), 0).w) > 0.25) {
        low.y -= 1.0;
        high += 1.0;
    }
    o_bounds = vec4(low, high);

    // Four linear fetches make a 3x3 tent filter.
    vec3 distance = vec3(0.0);
    vec4 levels = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec2 between = uv + (vec2(corner % 2, corner / 2) - 0.5) * texel;
        distance += 4.0 * textureLod(u_marched_distance, between, 0.0).xyz;
        levels += 4.0 * textureLod(u_marched_levels, between, 0.0);
    }
    o_distance = vec4(distance, green);
    o_levels = levels / (distance.x + 1e-7);
}
