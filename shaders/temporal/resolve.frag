// The resolve pass: temporal reprojection and upsampling of the cloud. The history is reprojected
// for the camera's motion and the wind, clamped, and blended with this frame's rays.
#pragma include "../common/camera.glsl"

uniform vec4 u_sample;
// Weights of a texel's own ray and of its neighbours'; the clamp's margin; the exposure ratio.
uniform vec4 u_blend;
uniform vec4 u_cloud_size;      // In texels: the history that is written, and the one read.
uniform vec3 u_moved_m;         // The camera, through the air, since the last frame.
uniform vec3 u_last_clip_x;
uniform vec3 u_last_clip_y;
uniform vec3 u_last_clip_w;
uniform sampler2D u_marched;
uniform sampler2D u_history_bounds;
uniform sampler2D u_cloud_distance;
uniform sampler2D u_history;

in vec2 v_uv;
out vec4 o_cloud;

// Catmull-Rom from five linear fetches; one alone would blur more with every frame.
vec4 history_at(vec2 uv) {
    vec2 size = u_cloud_size.zw, centre = floor(uv * size - 0.5) + 0.5, f = uv * size - centre;
    vec2 before = f * (f * (1.0 - 0.5 * f) - 0.5), after = f * f * (0.5 * f - 0.5);
    vec2 inner = 1.0 - before - after;
    vec2 middle = (centre + f * (0.5 + f * (2.0 - 1.5 * f)) / inner) / size;
    vec2 low = (centre - 1.0) / size, high = (centre + 2.0) / size;
    vec4 weights = vec4(before, after) * inner.yxyx;
    vec4 sum = textureLod(u_history, middle, 0.0) * inner.x * inner.y
        + textureLod(u_history, vec2(low.x, middle.y), 0.0) * weights.x
        + textureLod(u_history, vec2(middle.x, low.y), 0.0) * weights.y
        + textureLod(u_history, vec2(high.x, middle.y), 0.0) * weights.z
        + textureLod(u_history, vec2(middle.x, high.y), 0.0) * weights.w;
    return sum / (inner.x * inner.y + dot(weights, vec4(1.0)));
}

// Drivers may round down as they store a half float, which would thin the cloud frame by frame.
vec4 nearest_half(vec4 values) {
    return uintBitsToFloat((floatBitsToUint(values) + 0x1000u) & 0xffffe000u);
}

void main() {
    vec2 block = (gl_FragCoord.xy - floor(u_sample.xy) - 0.5) / STRIDE;
    vec2 block_uv = (block + 0.5) / textureSize(u_marched, 0);
    vec4 current = textureLod(u_marched, block_uv, 0.0);

    vec4 distance = textureLod(u_cloud_distance, block_uv, 0.0);
    float t_m = 1000.0 * (distance.y + 1e-3) / (distance.z + 1e-5);
    vec3 was_m = normalize(lens_ray(v_uv)) * t_m + u_moved_m;
    vec3 clip = was_m * mat3(u_last_clip_x, u_last_clip_y, u_last_clip_w);
    vec2 last_uv = 0.5 + 0.5 * clip.xy / max(clip.z, 1e-6);
    vec4 history = history_at(last_uv) * vec4(u_blend.www, 1.0);

    // Detail finer than a block falls outside its neighbours' bounds, so the bounds are widened.
    vec4 bounds = textureLod(u_history_bounds, block_uv, 0.0);
    vec2 margin = u_blend.z + 0.5 * (bounds.zw - bounds.xy) + vec2(0.03, 0.01 * distance.w + 1e-3);
    vec2 was = vec2(history.a, history.g - history.a * distance.w);
    vec2 now = vec2(current.a, current.g - current.a * distance.w);
    vec2 allowed = clamp(was, bounds.xy - margin, bounds.zw + margin);
    vec2 beyond = abs(was - allowed) / (abs(was - now) + 1e-4);
    float rejection = min(max(beyond.x, beyond.y), 1.0);

    // Cloud with strong parallax has no single distance, so its history is trusted less.
    float parallax = min(4.0 * length(u_moved_m) / t_m, 0.6);
    // With little history, a spatial filter must remove the noise.
    float mean_green = 0.5 * (bounds.y + bounds.w) + current.a * distance.w;
    current.rgb *= mix(1.0, clamp(mean_green / (current.g + 1e-6), 0.5, 2.0), parallax * bounds.x);
    vec2 apart = abs(block - round(block));
    // In motion a pixel can keep missing its turn, so its neighbours' rays count for more.
    float shift = length((last_uv - v_uv) * u_cloud_size.xy);
    float moving = 0.012 * min(shift, 1.0) * step(1e-3, u_blend.y);
    float weight = max(apart.x + apart.y < 0.01 ? u_blend.x : u_blend.y + moving, parallax);
    bool has_history = all(lessThan(abs(last_uv - 0.5), vec2(0.5))) && weight < 1.0;
    o_cloud =
        has_history ? max(mix(current, history, (1.0 - weight) * (1.0 - rejection)), 0.0) : current;
    o_cloud = nearest_half(vec4(o_cloud.rgb, min(o_cloud.a, 1.0)));
}
