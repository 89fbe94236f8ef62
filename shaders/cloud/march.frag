// The ray march pass: cloud with its aerial perspective, one ray for each block of STRIDE x STRIDE
// texels of history.
#define READS_AIR_ATLAS
#pragma include "ice.glsl"
#pragma include "integrate.glsl"
#pragma include "sheets.glsl"

uniform vec4 u_sample;  // Where in its block this frame's ray lies (xy); two running jitters.
uniform vec4 u_cloud_size;
uniform sampler2D u_scene_depth;

layout(location = 0) out vec4 o_cloud;     // Premultiplied radiance, and opacity.
// Opacity; the mean distance in km, premultiplied; its weight; steps, plus a half for narrow ice.
layout(location = 1) out vec4 o_distance;
layout(location = 2) out vec4 o_levels;  // In km, times the opacity.

// The farthest scene depth in the neighbourhood, so that cloud is known behind every edge.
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
    end_m = min(end_m < 1000.0 ? SKY_M : end_m, span_below(direction, u_lowest_m).x);
    float reach_m = min(end_m, u_cloud_range_m);
    CloudSum sum = CloudSum(vec4(0.0), vec4(SKY_M), 0.0, 0);
#if DISTANT
    add_distant_heroes(sum, uv, direction, reach_m, jitter);
#endif
    vec2 span_m = cloud_span(direction);
    add_clouds(sum, uv, direction, vec2(span_m.x, min(span_m.y, reach_m)), jitter);
    bool is_narrow = false;
#if ICE
    is_narrow = add_ice_clouds(sum, uv, direction, end_m, jitter.x);
#endif

    vec4 cloud = sum.cloud, levels_m = sum.levels_m;
    float weighted_m = sum.weighted_m, counted = cloud.a, nearest_m = mean_m(sum);
    for (int index = 0; index < SHEETS; index++) {
        SheetMarch sheet = march_sheet(index, direction, end_m, jitter.x);
        AerialPerspective aerial = aerial_perspective(uv, direction, sheet.mean_m);
        sheet.cloud.rgb = sheet.cloud.rgb * aerial.transmittance + aerial.inscatter * sheet.cloud.a;
        bool nearer = sheet.mean_m < nearest_m;
        // A far sheet counts for little in the distance, or it would drag a near cloud's edge away.
        float weight = 0.02 * sheet.cloud.a * (1.0 - cloud.a);
        weighted_m += weight * sheet.mean_m;
        counted += weight;
        if (nearer) {  // Nor may cloud that a near sheet hides drag the sheet's distance.
            weighted_m = mix(weighted_m, counted * sheet.mean_m, sheet.cloud.a * sheet.cloud.a);
        }
        levels_m = nearer ? merged_levels_m(sheet.levels_m, sheet.cloud.a, levels_m, cloud.a)
                          : merged_levels_m(levels_m, cloud.a, sheet.levels_m, sheet.cloud.a);
        cloud = nearer ? sheet.cloud + cloud * (1.0 - sheet.cloud.a)
                       : cloud + sheet.cloud * (1.0 - cloud.a);
        nearest_m = min(nearest_m, sheet.mean_m);
    }
    o_cloud = vec4(cloud.rgb * wisp_shading(direction, levels_m.y), cloud.a);
    o_distance = vec4(cloud.a, 0.001 * weighted_m, counted, sum.steps + 0.5 * float(is_narrow));
    o_levels = 0.001 * levels_m * cloud.a;
}
