#pragma once
// Cloud density: the twin of acron/atmosphere/probe.py. Its constants are listed in
// acron/render/gpu/shader_constants.py.
#pragma include "heroes.glsl"
#pragma include "layer.glsl"
#pragma include "noise.glsl"

uniform vec2 u_noise_offset;  // How far the noise has risen, in tiles: the layer's, the heroes'.
uniform sampler3D u_hero_shapes;

// The coarse shape, before noise, of the cloud that a point lies deepest in.
struct Envelope {
    float clear_m;          // No cloud lies nearer than this.
    float profile;
    float edge_m;
    float fibrous;
    float height_gradient;  // 0 at the base, 1 where droplets have grown.
    float full;             // The density reached inside the billows.
    vec3 noise_uvw;
    vec3 deck;              // The low deck: the height above its base, its depth, how stratiform.
    int hero;               // The index of a near hero, or NO_HERO.
};

Envelope layer_envelope(vec3 offset_m) {
    Column column = column_at(offset_m.xy);
    vec3 at_m = offset_m + vec3(acron_layer_origin_m, acron_camera_m.z - column.base_m);
    vec2 from_axis_m = vec2(max(column.footprint_m + column.radius_m, 0.0), LAYER_ASPECT * at_m.z);
    float dome_m = length(from_axis_m) - column.radius_m;
    float profile = min(min(-dome_m / column.edge_m, at_m.z / column.base_edge_m), 1.0);
    vec3 uvw = vec3(at_m.xy, at_m.z + dot(at_m.xy, LAYER_NOISE_TILT)) / LAYER_NOISE_TILE_M;
    uvw.z -= u_noise_offset.x;
    float height_gradient = clamp(at_m.z / HEIGHT_GRADIENT_M, 0.0, 1.0);
    float full = mix(mix(BASE_DENSITY, 1.0, height_gradient), SHEET_DENSITY, column.stratiform);
    return Envelope(max(dome_m, -at_m.z), profile, column.edge_m, 0.6 * column.stratiform,
        height_gradient, full, uvw, vec3(at_m.z, column.depth_m, column.stratiform), NO_HERO);
}

void add_hero(inout Envelope envelope, Hero hero, int index, vec3 offset_m) {
    vec3 at_m = offset_m + hero.from_m, uvw = at_m * hero.scale.xyz;
    vec3 voxel = textureLod(u_hero_shapes, acron_in_atlas(hero.slot, hero.corner, uvw), 0.0).rgb;
    // Outside its box, the cloud is no nearer than by way of the nearest point of the box.
    float outside_m = length(max(abs(uvw - 0.5) - 0.5, 0.0) / hero.scale.xyz);
    float distance_m = (2.0 * voxel.r - 1.0) * hero.scale.w;
    float clear_m = outside_m > 0.0 ? length(vec2(outside_m, max(distance_m, 0.0))) : distance_m;
    envelope.clear_m = min(envelope.clear_m, clear_m);

    vec4 form = hero.form;
    float height_m = at_m.z - form.x, ice = max(2.0 * voxel.b - 1.0, 0.0);
    float life = mix(form.z, form.w, ice);
    life = min(life, mix(1.0, form.w, clamp((uvw.z - SUMMIT.x) / (SUMMIT.y - SUMMIT.x), 0.0, 1.0)));
    float narrowing = clamp(height_m / form.y, HERO_BASE_EDGE, 1.0);
    float inside = -distance_m / form.y - HERO_RETREAT_EDGES * (1.0 - life);
    float frozen = clamp(inside / ICE_EDGES, 0.0, 1.0), liquid = 1.0 - ice;
    float profile = mix(min(voxel.g, inside + HERO_FRINGE_EDGES), mix(ICE_RIM, 1.0, frozen),
        ice * clamp(8.0 * inside, 0.0, 1.0));
    profile = min(profile / narrowing, 1.0);
    if (outside_m == 0.0 && profile > envelope.profile
        && (profile > 0.0 || clear_m < 0.0 && envelope.profile < 0.0)) {
        envelope.profile = profile;
        envelope.edge_m = form.y * narrowing;
        envelope.fibrous = ice;
        envelope.height_gradient = clamp(height_m / HEIGHT_GRADIENT_M, 0.0, 1.0);
        envelope.full = mix(ICE_DENSITY * frozen * frozen, 1.0, liquid * liquid * liquid)
            * life * mix(BASE_DENSITY, 1.0, envelope.height_gradient);
        envelope.noise_uvw =
            at_m / (HERO_NOISE_TILE_M * hero.growth) - vec3(0.0, 0.0, u_noise_offset.y);
        envelope.hero = index;
    }
}

Envelope envelope_at(vec3 offset_m) {
    Envelope envelope = layer_envelope(offset_m);
    if (is_isolated) {
        envelope =
            Envelope(1e6, -1e3, LAYER_EDGE_M, 0.0, 0.0, 0.0, vec3(0.0), envelope.deck, NO_HERO);
        add_hero(envelope, isolated_hero, NO_HERO, offset_m);
        return envelope;
    }
    for (int index = 0; index < HEROES; index++) {
        add_hero(envelope, near_hero(index), index, offset_m);
    }
    return envelope;
}

// The extinction inside the billows.
float full_per_m(Envelope envelope) {
    return EXTINCTION_PER_M * envelope.full;
}

// Density before its clamp to 0..1. Below 0, it tells how far off the cloud's surface is.
float raw_density(Envelope envelope, float detail) {
    float fine = mix(BASE_DETAIL_DEPTH, DETAIL_DEPTH, envelope.height_gradient);
    vec2 coarse = noise_at(envelope.noise_uvw);
    float noise = mix(mix(coarse.x, coarse.y, envelope.fibrous), detail, fine);
    return mix(DENSITY_GAIN, ICE_GAIN, envelope.fibrous * envelope.fibrous)
        * (noise + envelope.profile - 1.0);
}

float detailed_raw_density(Envelope envelope) {
    float fibrous = max(envelope.fibrous, 1.0 - envelope.height_gradient);
    vec3 uvw = envelope.noise_uvw * DETAIL_SCALE;
    vec2 fine = FILTER_DETAIL == 1 ? noise_at(uvw) : unfiltered_noise_at(uvw);
    return raw_density(envelope, mix(fine.x, fine.y, fibrous));
}
