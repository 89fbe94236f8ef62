// Anti-aliased patterns, which fade to their mean as they become too fine for the pixels.
// `phase` counts repeats, and `span` is how much of it one pixel covers.

float distance_to_integer(float phase) {
    return abs(fract(phase + 0.5) - 0.5);
}

// A triangle wave from -1 to 1.
float furrows(float phase, float span) {
    return (4.0 * distance_to_integer(phase) - 1.0) * clamp(1.5 - 3.0 * span, 0.0, 1.0);
}

// The share of a pixel that a line covers, `away` from the line's middle.
float line_coverage(float away, float width, float span) {
    return clamp(0.5 * (width + span) - away, 0.0, min(width, span)) / span;
}

// The share of a pixel that lies where a signed distance is positive.
float inside(float distance, float span) {
    return clamp(distance / span + 0.5, 0.0, 1.0);
}
