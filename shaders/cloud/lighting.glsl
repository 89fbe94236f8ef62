#pragma once
// The radiance that a point in cloud sends toward the camera: direct light and ambient light.
#pragma include "direct_light.glsl"

uniform vec3 u_cloud_sky_light;  // The clear sky's irradiance at the deck.
uniform vec3 u_neighbour_light;  // The radiance of the neighbouring cumulus.
uniform vec3 u_ground_light;     // The ground's radiance, seen from the deck.

// A billow faces the sky where the noise thins upward. In shade, nothing else shows its form.
float upward_slope_at(Envelope envelope) {
    vec3 uvw = envelope.noise_uvw;
    float thinning = noise_at(uvw).r - noise_at(uvw + vec3(0.0, 0.0, 0.035)).r;
    // What is seen is thicker than what lies round it, which would brighten all alike.
    return clamp((2.3 * thinning - 0.1) * (1.0 - envelope.fibrous), -0.6, 0.8);
}

vec3 cloud_radiance(vec3 offset_m, vec3 direction, vec3 weights, float jitter) {
    Envelope envelope = envelope_at(offset_m);
    float beam = direct_light(envelope, offset_m, direction, weights, jitter);
    // Over the long paths into deep shade, water absorbs a little red.
    vec3 direct = acron_key_light_at(offset_m) * acron_beam(acron_sheet_depth(offset_m)) * beam
        * mix(DEEP_TINT, vec3(1.0), min(beam * 9.0, 1.0));

    // Ambient occlusion: cloud that noise has cut deep into its envelope sees less sky.
    float open = (1.0 - 0.55 * clamp(envelope.profile, 0.0, 1.0))
        * exp(min(envelope.clear_m + 500.0, 0.0) / 500.0);
    float height_m = envelope.deck.x, depth_m = envelope.deck.y, stratiform = envelope.deck.z;
    float daylight = acron_ground_at(offset_m.xy).daylight;
    float skyward = mix(0.3 * daylight, 1.0, smoothstep(0.0, 0.7 * depth_m, height_m));
    float cover = DECKS == 1 ? stratiform : acron_deck.z;  // Tiles' sheets are closed.
    float buried = cover * stratiform * max(depth_m - height_m, 0.0);
    vec3 sky = u_cloud_sky_light * mix(skyward, 1.0, stratiform) / (ACRON_PI + 0.008 * buried);
    vec3 ground = (u_ground_light + u_neighbour_light)
        * mix(daylight, 1.0, smoothstep(0.0, 3000.0, height_m));

    ground *= 0.6 * exp(min(envelope.clear_m + 150.0, 0.0) / 300.0);
    float upward_slope = upward_slope_at(envelope);
    return direct + open * (sky * (1.0 + upward_slope) + ground * (1.0 + 0.25 * upward_slope));
}

// Inside cloud a ray ends within metres, and would see only an even grey. The eye sees thicker
// and thinner wisps stream past: this is their shading, on two shells round the camera.
float wisp_shading(vec3 direction, float cloud_m) {
    const float TILE_M = LAYER_NOISE_TILE_M / 16.0;
    vec3 camera = vec3(acron_layer_origin_m, acron_camera_m.z - acron_deck.x) / TILE_M;
    float near = noise_at(camera + direction * (30.0 / TILE_M)).g;
    float far = noise_at(camera + direction * (75.0 / TILE_M)).g;
    return 1.0 + (0.3 * near + 0.2 * far - 0.25) * exp(-cloud_m / 60.0);
}
