#pragma once
// Direct light: single and multiple scattering of the key light in cloud. See docs/scattering.md.
#pragma include "density.glsl"
#pragma include "../common/phase.glsl"

// Fitted to path-traced pictures by tests/pathtrace/fit.py.
const float SINGLE = 0.524;
const float LOW_ORDER = 0.865;
const float LOW_ORDER_ASYMMETRY = 0.568;
const float LOW_ORDER_FADE = 0.252;
const float CUMULUS = 2.88;
const float CUMULUS_FORWARD = 0.337;
const float CUMULUS_FACING = 0.192;
const float CUMULUS_CREASE = 0.43;
const float CUMULUS_FADE = 0.102;
const float CUMULUS_LEAK = 0.00329;
const float CUMULUS_BASE_FADE = 0.0774;
const float CUMULUS_INNER_SHARE = 0.0875;
const float CUMULUS_INNER_DEPTH = 8.38;
const float CUMULUS_WHOLE_DEPTH = 80.2;
const float CUMULUS_LEAST = 0.182;
const float CUMULUS_ANVIL = 1.56;
const float SLAB_PASSED = 1.16;
const float SLAB_WITHIN = 1.3;
const float SLAB_RETURNED = 0.496;
const float SLAB_RETURNED_BY_SINE = 0.517;

// The weights of single, low-order and diffuse scattering. They depend only on the ray.
vec3 scattering_weights(float cosine) {
    float single = SINGLE * henyey_greenstein(cosine, 0.85);
    float low_order = LOW_ORDER * henyey_greenstein(cosine, LOW_ORDER_ASYMMETRY);
    return vec3(single, low_order, CUMULUS * exp(CUMULUS_FORWARD * cosine)) / (4.0 * ACRON_PI);
}

// Optical depths toward the key light.
struct LightDepths {
    float near;    // From the point to the end of its light march: this shades the billows.
    float far;     // From there to the light.
    float inner;   // To the light from a little deeper in, where the point's diffuse light is made.
    float whole;   // To the light from well behind the point.
    float facing;  // The cosine between the envelope's normal and the light.
};

LightDepths light_depths_at(
    Envelope own, vec3 offset_m, vec3 direction, float behind, float jitter
) {
    float reach_m = 0.85 * max(own.edge_m, LAYER_EDGE_M), near = 0.0, facing = 0.0;
    for (int i = 0; i < LIGHT_STEPS; i++) {
        float share = (i + jitter) / LIGHT_STEPS, along_m = reach_m * share * share;
        Envelope envelope = envelope_at(offset_m + acron_to_light * along_m);
        float density =
            clamp(i == 0 ? detailed_raw_density(envelope) : raw_density(envelope, 0.5), 0.0, 1.0);
        near += density * full_per_m(envelope) * reach_m * 2.0 * share / LIGHT_STEPS;
        facing = (envelope.clear_m - own.clear_m) / along_m;
    }
    return LightDepths(
        near,
        cached_light_depth(offset_m + acron_to_light * reach_m, own.hero),
        cached_light_depth(offset_m + (direction - acron_to_light) * 0.7 * reach_m, own.hero),
        cached_light_depth(offset_m - acron_to_light * behind * reach_m, own.hero),
        clamp(facing, -1.0, 1.0));
}

float saturation(float depth, float half_depth) {
    return depth / (depth + half_depth);
}

// Brightens the faces of billows that see the light. Set by eye: the fit alone is too flat.
float relief(LightDepths depths) {
    return 1.0 + 0.9 * exp(-0.25 * (depths.near + depths.far));
}

// Diffuse light in a cumulus. It needs cloud round about to build up, and leaks out of the sides.
float cumulus_diffuse(Envelope envelope, LightDepths depths, float cosine) {
    float filled = (0.02 + saturation(depths.inner, CUMULUS_INNER_DEPTH))
        * (CUMULUS_LEAST + saturation(depths.whole, CUMULUS_WHOLE_DEPTH));
    float form = CUMULUS_FACING * depths.facing * (1.0 - cosine)
        + CUMULUS_CREASE * clamp(envelope.profile, 0.0, 1.0);
    float depth = 0.2 * depths.near + depths.far + CUMULUS_INNER_SHARE * depths.inner;
    float base = mix(1.0 / (1.0 + CUMULUS_BASE_FADE * depth), 1.0, envelope.height_gradient);
    // An anvil is broad and level: it loses less sideways, and catches more of a high sun.
    float anvil = mix(1.0, CUMULUS_ANVIL * (abs(acron_to_light.z) + 0.3), envelope.fibrous);
    return filled * exp(form - CUMULUS_LEAK * depth) * base * anvil * relief(depths)
        / (1.0 + CUMULUS_FADE * depth);
}

// The escape function: diffuse light that leaves a thick slab, by the cosine to its normal.
float escape(float cosine) {
    return (3.0 + 6.0 * cosine) / 7.0;
}

// Diffuse light in a closed deck: what a thick slab passes at its foot, and returns at its top.
float slab_diffuse(Envelope envelope, LightDepths depths, float sine, float view_sine) {
    float above = depths.near + depths.far, whole = max(depths.whole, above) + 0.01;
    float passed = escape(sine) * escape(view_sine) / (1.07 + 0.1125 * whole * sine);
    float returned = max(SLAB_RETURNED + SLAB_RETURNED_BY_SINE * sine - passed, 0.0);
    float depth_m = envelope.deck.y;
    // Hollows in the base lie nearer the light than the lumps that hang between them.
    // Thin stratus has none to speak of.
    float hollow =
        mix(0.92, 0.3 + clamp(envelope.profile, 0.0, 1.0), smoothstep(450.0, 900.0, depth_m));
    float foot = SLAB_PASSED * passed * hollow * saturation(whole, 2.0);
    float within = smoothstep(0.85, 1.0, envelope.profile);
    float top = returned * mix(relief(depths) - 0.4, SLAB_WITHIN, within);
    return sine / ACRON_PI * mix(top, foot, above / whole);
}

// Radiance for each unit of the beam's irradiance. `envelope` is that of the point.
float direct_light(Envelope envelope, vec3 offset_m, vec3 direction, vec3 weights, float jitter) {
    float over_deck_m = envelope.deck.x - envelope.deck.y;
    float slab = envelope.deck.z * (1.0 - smoothstep(0.0, 1000.0, over_deck_m));
    // Seen from above, an anvil is nearly a slab too.
    slab = max(slab,
        0.55 * smoothstep(0.7, 1.0, envelope.fibrous) * (1.0 - smoothstep(-0.1, 0.1, direction.z)));
    float sine = max(abs(acron_to_light.z), 0.03);
    LightDepths depths =
        light_depths_at(envelope, offset_m, direction, 5.0 / mix(1.0, sine, slab), jitter);

    float depth = 0.4 * depths.near + depths.far;
    float cumulus = weights.z * cumulus_diffuse(envelope, depths, dot(direction, acron_to_light));
    return weights.x * exp(-depth) + weights.y * exp(-LOW_ORDER_FADE * depth)
        + mix(cumulus, slab_diffuse(envelope, depths, sine, abs(direction.z)), slab);
}
