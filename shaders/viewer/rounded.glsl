// The share of a pixel that a rectangle with round corners covers.
float rounded_coverage(vec2 uv, vec2 size_px, float radius_px) {
    vec2 past_corner_px = max((abs(uv - 0.5) - 0.5) * size_px + radius_px, 0.0);
    return clamp(radius_px - length(past_corner_px) + 0.5, 0.0, 1.0);
}
