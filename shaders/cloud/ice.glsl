#pragma once
// Cirrus and contrails. `ice_per_m` is the twin of acron/atmosphere/ice_clouds/density_grid.py.
#pragma include "integrate.glsl"

uniform vec4 u_ice[80];  // Five for each cloud, from the nearest: see `ice_cloud`.
uniform float u_ice_count;
uniform sampler3D u_ice_shapes;

const float NARROW_RAYS = 12.0;  // Across a box, whose contrail may be a twentieth as wide.

struct IceCloud {
    vec3 camera_m;  // From the middle of its box, along its axes.
    float peak_per_m;
    vec3 size_m;
    float fibrous;
    vec3 noise_per_m;
    vec2 heading;
    vec3 atlas_scale;  // From the box to the atlas.
    float atlas_start;
};

IceCloud ice_cloud(int index) {
    vec4 place = u_ice[5 * index], box = u_ice[5 * index + 1], atlas = u_ice[5 * index + 4];
    return IceCloud(place.xyz, place.w, box.xyz, box.w, u_ice[5 * index + 2].xyz,
        u_ice[5 * index + 3].xy, atlas.xyz, atlas.w);
}

vec3 to_local(IceCloud cloud, vec3 offset) {
    return vec3(dot(offset.xy, cloud.heading), dot(offset.yx, cloud.heading * vec2(1.0, -1.0)),
        offset.z);
}

// The extinction, in metres from the middle. `sharp` is the share of the fine noise that is kept.
float ice_per_m(IceCloud cloud, vec3 at_m, float sharp) {
    vec3 uvw = clamp(0.5 + at_m / cloud.size_m, 0.0, 1.0) * cloud.atlas_scale;
    float root = textureLod(u_ice_shapes, uvw + vec3(0.0, 0.0, cloud.atlas_start), 0.0).r;
    if (root == 0.0) return 0.0;
    uvw = at_m * cloud.noise_per_m;
    vec2 coarse = noise_at(uvw), fine = noise_at(ICE_FINE_SCALE * uvw);
    vec2 noise = mix(vec2(coarse.x, fine.x), vec2(coarse.y, fine.y), cloud.fibrous);
    float coarse_depth = mix(ICE_COARSE_DEPTHS.x, ICE_COARSE_DEPTHS.y, cloud.fibrous);
    vec2 factors = 1.0 + vec2(coarse_depth, ICE_FINE_DEPTH * sharp) * (2.0 * noise - 1.0);
    return cloud.peak_per_m * root * root * factors.x * factors.y;
}

// Where a ray is in a cloud's box, whose floor and top follow the earth's curve.
vec2 ice_span(IceCloud cloud, vec3 direction) {
    vec3 scale = vec3(1.0 / cloud.size_m.xy, 0.0);
    vec2 span_m =
        acron_cube_span(0.5 + cloud.camera_m * scale, to_local(cloud, direction) * scale);
    float middle_m = acron_camera_m.z - cloud.camera_m.z;
    vec2 top_m = span_below(direction, middle_m + 0.5 * cloud.size_m.z);
    vec2 under_m = span_below(direction, middle_m - 0.5 * cloud.size_m.z);
    span_m = vec2(max(span_m.x, top_m.x), min(span_m.y, top_m.y));
    return under_m.x <= span_m.x ? vec2(max(span_m.x, under_m.y), span_m.y)
                                 : vec2(span_m.x, min(span_m.y, under_m.x));
}

// `light_depth` is the optical depth toward the light, and `depth` that along the ray.
vec3 ice_radiance(vec3 offset_m, vec3 direction, float light_depth, float depth) {
    float cosine = dot(direction, acron_to_light);
    float single = (0.9 + 0.4 * henyey_greenstein(cosine, 0.75)) / (4.0 * ACRON_PI)
        * exp(-0.3 * light_depth);
    float diffuse = (0.04 + 0.12 * abs(acron_to_light.z)) * (1.0 - exp(-0.7 * depth))
        / (1.0 + 0.3 * light_depth);
    vec3 beam = acron_key_light_at(offset_m) * acron_beam(acron_sheet_depth(offset_m));
    return beam * (single + diffuse) + u_cloud_sky_light * (0.6 / ACRON_PI);
}

void add_ice_cloud(
    inout CloudSum sum, IceCloud cloud, vec2 uv, vec3 direction, vec2 span_m, float jitter) {
    vec3 voxels_per_m = cloud.atlas_scale * textureSize(u_ice_shapes, 0) / cloud.size_m;
    vec3 along = to_local(cloud, direction);
    float voxels = length(along * voxels_per_m) * (span_m.y - span_m.x);
    float steps = clamp(ceil(0.7 * voxels), 4.0, 0.5 * MOST_STEPS);
    // Even steps in the root of the distance are short near the camera.
    vec2 roots = sqrt(span_m);
    float root_step = (roots.y - roots.x) / steps;
    float tiles_per_m = ICE_FINE_SCALE * length(along * cloud.noise_per_m);
    float transmittance = 1.0, front_m = SKY_M, weighted_m = 0.0;
    for (float at = jitter; at < steps; at++) {
        float root = roots.x + at * root_step, t_m = root * root;
        vec3 at_m = cloud.camera_m + to_local(cloud, along_ray(direction, t_m));
        // Noise that is finer than the step would only add grain.
        float step_m = 2.0 * root * root_step;
        float sharp = 1.0 - smoothstep(0.3, 1.5, step_m * tiles_per_m);
        float stopped = transmittance * (1.0 - exp(-ice_per_m(cloud, at_m, sharp) * step_m));
        front_m = stopped > 1e-4 ? min(front_m, t_m) : front_m;
        weighted_m += stopped * t_m;
        transmittance -= stopped;
    }
    if (front_m == SKY_M) return;
    float opacity = 1.0 - transmittance, t_m = weighted_m / opacity + 0.01;

    // Ice cloud is thin enough to be lit at one point.
    vec3 offset_m = along_ray(direction, t_m), at_m = cloud.camera_m + to_local(cloud, offset_m);
    vec3 to_light = to_local(cloud, acron_to_light);
    float stride_m = 2.5 / length(to_light * voxels_per_m), light_depth = 0.0;
    for (int index = 0; index < 3; index++) {
        light_depth += stride_m * ice_per_m(cloud, at_m + to_light * stride_m * (index + 0.5), 0.5);
    }
    AerialPerspective aerial = aerial_perspective(uv, direction, t_m);
    float depth = max(-log(transmittance + 1e-4), 1e-4);
    vec3 radiance = ice_radiance(offset_m, direction, light_depth, depth);
    vec4 own = opacity * vec4(radiance * aerial.transmittance + aerial.inscatter, 1.0);

    bool is_nearer = t_m < mean_m(sum);
    float shown = is_nearer ? 1.0 : 1.0 - sum.cloud.a, kept = is_nearer ? 1.0 - opacity : 1.0;
    vec4 levels_m = extended_levels_m(vec4(SKY_M), 0.0, depth, front_m, 2.0 * t_m - front_m);
    sum = CloudSum(shown * own + kept * sum.cloud, levels_with(sum, levels_m, opacity),
        shown * opacity * t_m + kept * sum.weighted_m, sum.steps + int(steps));
}

// Returns whether the ray passes ice so narrow that all its neighbours may have missed it.
bool add_ice_clouds(inout CloudSum sum, vec2 uv, vec3 direction, float reach_m, float jitter) {
    float ray_spacing = 2.0 * STRIDE * length(u_ray_up) / (CLOUD_SCALE * u_size.y);
    bool is_narrow = false;
    for (int index = 0; index < u_ice_count; index++) {
        IceCloud cloud = ice_cloud(index);
        vec2 span_m = min(ice_span(cloud, direction), reach_m);
        if (span_m.x >= span_m.y) continue;
        bool shows = sum.cloud.a < 0.3 || span_m.x < mean_m(sum);
        is_narrow = is_narrow || shows && cloud.size_m.y < NARROW_RAYS * ray_spacing * span_m.x;
        add_ice_cloud(sum, cloud, uv, direction, span_m, jitter);
    }
    return is_narrow;
}
