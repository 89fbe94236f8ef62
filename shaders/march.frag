// One ray for each block of STRIDE x STRIDE texels of history: cloud, as seen through the air.
#pragma include "cloud/ice.glsl"
#pragma include "cloud/seen.glsl"
#pragma include "cloud/sheets.glsl"

uniform vec4 u_sample;  // Where in its block this frame's ray lies (xy); two running jitters.
uniform vec4 u_cloud_size;
uniform sampler2D u_scene_depth;

layout(location = 0) out vec4 o_cloud;     // Premultiplied radiance, and opacity.
// Front and mean in km, premultiplied; opacity; steps, and half a step more by slender ice.
layout(location = 1) out vec4 o_distance;

// The farthest of the scene round about, so that cloud is known behind every edge.
float farthest_depth(vec2 uv) {
    vec2 reach = STRIDE / u_cloud_size.xy;
    return max(max(textureLod(u_scene_depth, uv - reach, 0.0).r,
                   textureLod(u_scene_depth, uv + reach, 0.0).r),
        max(textureLod(u_scene_depth, uv + vec2(reach.x, -reach.y), 0.0).r,
            textureLod(u_scene_depth, uv + vec2(-reach.x, reach.y), 0.0).r));
}

void main() {
    vec2 block = floor(gl_FragCoord.xy);
    vec2 uv = (block * STRIDE + u_sample.xy) / u_cloud_size.xy;
    vec3 ray = lens_ray(uv), direction = normalize(ray);
    vec2 jitter = fract(jitter_at(uv * u_cloud_size.xy) + u_sample.zw);

    float end_m = scene_distance_m(farthest_depth(uv), length(ray));
    // Cloud behind near objects is traced all the same, so that they leave no trail as they move.
    end_m = min(end_m < 1000.0 ? SKY_M : end_m,
        span_below(direction, min(acron_ground_m, acron_camera_m.z) - 500.0).x);
    float reach_m = min(end_m, u_cloud_range_m);
    Seen seen = Seen(vec4(0.0), SKY_M, 0.0, 0);
#if DISTANT
    add_distant_heroes(seen, uv, direction, reach_m, jitter);
#endif
    vec2 span_m = cloud_span(direction);
    add_clouds(seen, uv, direction, vec2(span_m.x, min(span_m.y, reach_m)), jitter);
    seen.cloud.rgb *= wisp_shading(direction, seen.front_m);
    bool is_slender = false;
#if ICE
    is_slender = add_ice_clouds(seen, uv, direction, end_m, jitter.x);
#endif
    vec4 cloud = seen.cloud;

    vec2 distance_m = vec2(seen.front_m * cloud.a, seen.weighted_m);
    float counted = cloud.a, nearest_m = mean_m(seen);
    for (int index = 0; index < SHEETS; index++) {
        float sheet_m;
        vec4 sheet = sheet_along(index, direction, sheet_m);
        sheet *= sheet_m < end_m ? 1.0 : 0.0;
        Veil veil = veil_to(uv, direction, sheet_m);
        sheet.rgb = sheet.rgb * veil.transmittance + veil.light * sheet.a;
        // A sheet counts for little in the distance, or it would drag a near cloud's edge away.
        float weight = 0.02 * sheet.a * (1.0 - cloud.a);
        distance_m += weight * sheet_m;
        counted += weight;
        cloud =
            sheet_m < nearest_m ? sheet + cloud * (1.0 - sheet.a) : cloud + sheet * (1.0 - cloud.a);
        nearest_m = min(nearest_m, sheet_m);
    }
    o_cloud = cloud;
    o_distance = vec4(0.001 * distance_m, counted, seen.steps + 0.5 * float(is_slender));
}
