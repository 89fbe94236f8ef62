#version 330
// A variometer's face: zero at nine o'clock, with lift clockwise from it.

uniform vec4 tint;
uniform vec2 size_px;
uniform float mark_angle;  // between whole marks
uniform float marks;       // on each side of zero
uniform vec2 readings;     // in marks: the needle, and the average

in vec2 v_uv;

out vec4 o_colour;

const vec3 LIFT = vec3(1.0, 0.62, 0.2);
const vec3 SINK = vec3(0.45, 0.72, 1.0);

vec2 toward(float reading) {
    return vec2(-cos(reading * mark_angle), sin(reading * mark_angle));
}

// The share of this pixel that a round-ended stroke along a radius covers. Lengths are in radii.
float stroke(vec2 at, float reading, float inner, float outer, float half_width) {
    vec2 along = toward(reading);
    float away = length(at - along * clamp(dot(at, along), inner, outer));
    return clamp((half_width - away) * 0.5 * size_px.x + 0.5, 0.0, 1.0);
}

vec4 over(vec4 under, vec3 colour, float cover) {
    return mix(under, vec4(colour, 1.0), cover);
}

void main() {
    vec2 at = 2.0 * v_uv - 1.0;
    float reading = atan(at.y, -at.x) / mark_angle;
    vec3 side = readings.x > 0.0 ? LIFT : SINK;
    float arc = clamp(reading, min(readings.x, 0.0), max(readings.x, 0.0));
    float whole = clamp(round(reading), -marks, marks);
    float halfway = clamp(floor(reading), -marks, marks - 1.0) + 0.5;

    vec4 colour = over(tint, side, 0.85 * stroke(at, arc, 0.945, 0.945, 0.03));
    colour = over(colour, vec3(1.0), stroke(at, whole, 0.79, 0.88, 0.012));
    colour = over(colour, vec3(0.7), stroke(at, halfway, 0.84, 0.88, 0.008));
    colour = over(colour, vec3(0.5, 0.95, 0.55), stroke(at, readings.y, 0.83, 0.83, 0.045));
    colour = over(colour, side, stroke(at, readings.x, 0.47, 0.92, 0.024));
    float face = clamp((1.0 - length(at)) * 0.5 * size_px.x, 0.0, 1.0);
    o_colour = vec4(colour.rgb, colour.a * face);
}
