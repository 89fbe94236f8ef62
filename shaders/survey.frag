// What each block's neighbours saw: the range that history may keep, and the cloud's distance.
uniform sampler2D u_marched;
uniform sampler2D u_marched_distance;
uniform sampler2D u_marched_levels;

// The least opacity and the least green beyond what the opacity explains; then the most of each.
layout(location = 0) out vec4 o_range;
// Opacity; the mean in km, premultiplied; its weight; the mean green of opaque cloud.
layout(location = 1) out vec4 o_distance;
layout(location = 2) out vec4 o_levels;  // In km: see levels.glsl.

void main() {
    vec2 texel = 1.0 / textureSize(u_marched, 0), uv = gl_FragCoord.xy * texel;
    vec2 seen[9], sum = vec2(0.0, 1e-3);
    for (int index = 0; index < 9; index++) {
        ivec2 block = ivec2(gl_FragCoord.xy) + ivec2(index % 3, index / 3) - 1;
        block = clamp(block, ivec2(0), textureSize(u_marched, 0) - 1);
        seen[index] = texelFetch(u_marched, block, 0).ga;
        sum += seen[index];
    }
    float green = sum.x / sum.y;
    vec2 low = vec2(1e4), high = vec2(-1e4);
    for (int index = 0; index < 9; index++) {
        vec2 traits = vec2(seen[index].y, seen[index].x - seen[index].y * green);
        low = min(low, traits);
        high = max(high, traits);
    }
    // A contrail may lie between the rays, and must stay in the history all the same.
    if (fract(texelFetch(u_marched_distance, ivec2(gl_FragCoord.xy), 0).w) > 0.25) {
        low.y -= 1.0;
        high += 1.0;
    }
    o_range = vec4(low, high);

    // Four linear fetches make a tent over the nine.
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
