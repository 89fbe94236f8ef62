// The weather on the ground. Smooth terms are per vertex, and only cloud shadows per pixel.
// STORMS_BY_PIXEL is for cells too large to outline a storm's shadow. Each triangle then looks up
// its nearest storm for every pixel, which needs no loop.
#pragma include "acron/surface.glsl"

VARYING vec4 v_beam;
VARYING vec3 v_ambient;
VARYING vec3 v_water_and_snow;
#if STORMS_BY_PIXEL
VARYING vec4 v_storm_transmittance;  // of direct light, for each storm
flat VARYING float v_storm;
flat VARYING vec4 v_storm_origin_m;
flat VARYING vec3 v_storm_scale;
flat VARYING vec4 v_storm_slot;
#endif

#if IN_VERTEX
AcronBroad vertex_weather(vec3 offset_m) {
    AcronBroad broad = acron_broad_weather(offset_m);
    vec4 storms = vec4(1.0);  // the transmittance of each
    int nearest = 0;
    float least_m = 1e9;
    for (int hero = 0; hero < acron_heroes; hero++) {
        vec4 origin_m = acron_hero_origin_m[hero];
        vec3 scale = acron_hero_scale[hero].xyz;
        storms[hero] = acron_beam(acron_trimmed(acron_hero_depth(hero, offset_m), origin_m.w));
        float apart_m = length(cross(offset_m + origin_m.xyz - 0.5 / scale, acron_to_light));
        if (apart_m < least_m) nearest = hero;
        least_m = min(least_m, apart_m);
    }
#if STORMS_BY_PIXEL
    v_storm_transmittance = storms;
    v_storm = float(nearest);
    bool any_storm = acron_heroes > 0.0;
    v_storm_origin_m = any_storm ? acron_hero_origin_m[nearest] : vec4(0.0);
    v_storm_scale = any_storm ? acron_hero_scale[nearest].xyz : vec3(1.0);
    v_storm_slot = any_storm ? acron_hero_slot[nearest] : vec4(1.0);
#else
    broad.beam *= storms.x * storms.y * storms.z * storms.w;
#endif
    v_beam = vec4(broad.beam, broad.clear);
    v_ambient = broad.ambient;
    v_water_and_snow = broad.lying;
    return broad;
}
#else
AcronWeather ground_weather(vec3 offset_m) {
    float depth = acron_layer_depth(offset_m) + acron_sheet_depth(offset_m), transmittance = 1.0;
#if STORMS_BY_PIXEL
    depth += acron_trimmed(
        acron_box_depth(v_storm_origin_m, v_storm_scale, v_storm_slot, vec2(0.0), offset_m),
        v_storm_origin_m.w);
    vec4 others = max(v_storm_transmittance, vec4(equal(vec4(v_storm), vec4(0.0, 1.0, 2.0, 3.0))));
    transmittance = others.x * others.y * others.z * others.w;
#endif
    AcronBroad broad = AcronBroad(v_beam.rgb, v_beam.a, v_ambient, v_water_and_snow);
    return acron_shadowed(broad, transmittance * acron_beam(depth));
}
#endif
