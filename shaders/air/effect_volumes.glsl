#pragma once
// Effect volumes: upright cylinders and boxes that set the visibility, the rain or the snow.
#pragma include "extinction.glsl"
#pragma include "precipitation.glsl"
#pragma include "../cloud/noise.glsl"

uniform vec4 u_volumes[40];  // Five for each, smallest first: see `volume_of`.

// The order of PARAMETERS and AXES in acron/regional/effect_volumes/optics.py.
const int SETS_VISIBILITY = 0, SETS_RAIN = 1, SETS_SNOW = 2;
const int BY_HEIGHT = 0, BY_RADIUS = 1;

struct Volume {
    mat2 axes;      // From an offset's xy to the footprint's own frame.
    vec2 camera;    // In that frame.
    vec2 levels_m;  // Its lowest and highest.
    int sets;
    int axis;       // Of its profile.
    bool square;
    bool even;
};

Volume volume_of(int index) {
    vec4 place = u_volumes[5 * index + 1], kind = u_volumes[5 * index + 2];
    return Volume(mat2(u_volumes[5 * index]), place.xy, place.zw, int(kind.x), int(kind.y),
        kind.z > 0.0, kind.w > 0.0);
}

// The segment of a ray inside a volume. If there is none, it lies behind the camera.
vec2 volume_span(Volume volume, vec3 direction) {
    vec2 from = volume.camera, along = direction.xy * volume.axes;
    float speed = dot(along, along) + 1e-20, nearest = -dot(from, along) / speed;
    vec2 miss = from + along * nearest;
    float gap = 1.0 - dot(miss, miss), half_chord = sqrt(max(gap, 0.0) / speed);
    vec2 over_m = volume.square ? acron_cube_span(vec3(0.5 + 0.5 * from, 0.5), vec3(0.5 * along, 0))
                                : nearest + vec2(-half_chord, half_chord);
    vec2 between_m = span_between(direction, volume.levels_m.x, volume.levels_m.y);
    vec2 span_m = vec2(max(over_m.x, between_m.x), min(over_m.y, between_m.y));
    return span_m.x < span_m.y ? span_m : vec2(-1.0);
}

// A point's height through a volume, its radius, and its place along it, each 0..1.
vec3 volume_shares(Volume volume, vec3 offset_m) {
    vec2 inner = volume.camera + offset_m.xy * volume.axes;
    float above_m = acron_camera_m.z + offset_m.z - volume.levels_m.x;
    return vec3(above_m / (volume.levels_m.y - volume.levels_m.x),
        volume.square ? max(abs(inner.x), abs(inner.y)) : length(inner), 0.5 + 0.5 * inner.x);
}

// The value that a volume sets at a point.
float volume_value(int index, vec3 offset_m) {
    Volume volume = volume_of(index);
    float knot = 7.0 * clamp(volume_shares(volume, offset_m)[volume.axis], 0.0, 1.0);
    const vec4 KNOTS = vec4(0.0, 1.0, 2.0, 3.0);
    return dot(max(1.0 - abs(knot - KNOTS), 0.0), u_volumes[5 * index + 3])
        + dot(max(1.0 - abs(knot - 4.0 - KNOTS), 0.0), u_volumes[5 * index + 4]);
}

// How far a ray may go through a volume on one value of its profile.
float volume_step_m(Volume volume, vec3 direction) {
    float per_m = volume.axis == BY_HEIGHT
        ? abs(direction.z) / (volume.levels_m.y - volume.levels_m.x)
        : length(direction.xy * volume.axes);
    return volume.even ? SKY_M : 1.0 / (7.0 * per_m + 1e-5);
}

// Noise that makes a volume's edge ragged from outside. Returns the share of the ray's segment
// inside that counts, and the brightness there.
vec2 volume_edge_noise(int index, vec3 direction) {
    Volume volume = volume_of(index);
    vec2 span_m = volume_span(volume, direction);
    vec3 middle_m = along_ray(direction, span_m.x + 0.5 * min(span_m.y - span_m.x, 20000.0));
    vec3 shares = volume_shares(volume, middle_m);
    float size_m = min(volume.levels_m.y - volume.levels_m.x, 1.0 / length(volume.axes[1]));
    // Fog lies on its foot in billows, and rain hangs in curtains.
    bool is_fog = volume.sets == SETS_VISIBILITY;
    vec3 front_m = along_ray(direction, span_m.x), front = volume_shares(volume, front_m);
    vec2 inner = volume.camera + front_m.xy * volume.axes;
    float radii_up = (acron_camera_m.z + front_m.z) * length(volume.axes[1]);
    vec2 wisps = noise_at(0.7 * vec3(inner, is_fog ? 1.5 * radii_up : 0.1 * radii_up));
    float level = is_fog ? shares.x : abs(2.0 * shares.x - 1.0);
    vec2 inward = smoothstep(0.0, 0.19, 1.0 - vec2(shares.y, level) - 0.08 * wisps.r);
    float body = inward.x * inward.y, brightness = (is_fog ? 0.45 + 0.35 * front.x : 0.9)
        * (0.8 + 0.25 * wisps.r + 0.15 * wisps.g);
    body *= is_fog ? body * body * body : body;
    return pow(max(vec2(body, brightness), 1e-9), vec2(min(span_m.x / size_m, 1.0)));
}

// The optical depths of a segment, given the weather's own and the volume that sets each parameter.
AirDepths within_volumes(AirDepths own, ivec3 setters, vec3 offset_m, float length_m) {
    vec3 values = vec3(0.0);
    for (int sets = 0; sets < 3; sets++) {
        if (setters[sets] >= 0) values[sets] = volume_value(setters[sets], offset_m);
    }
    float own_snow = snow_share_at(acron_camera_m.z + offset_m.z);
    float water_mm_h = values[SETS_RAIN] + values[SETS_SNOW];
    own.rain *= dot(vec2(lessThan(setters.yz, ivec2(0))), vec2(1.0 - own_snow, own_snow));
    own.rain += length_m * precipitation_per_m(water_mm_h, values[SETS_SNOW] / (water_mm_h + 1e-9));
    if (setters[SETS_VISIBILITY] < 0) return own;

    // A short visibility is white fog, and a long one is blue haze.
    float depth = length_m * KOSCHMIEDER / values[SETS_VISIBILITY];
    float hazy = smoothstep(2000.0, 12000.0, values[SETS_VISIBILITY]);
    vec3 gas = u_air_per_m + 2.0 * u_air_per_m.g;
    return AirDepths(depth * hazy * gas / gas.g, depth * (1.0 - hazy), 0.0);
}
