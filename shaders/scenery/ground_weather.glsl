// The weather on the ground. Vertices work out all that is smooth, and pixels only the shadows.
// STORMS_BY_PIXEL is for cells too large to outline a storm's shadow. Each triangle then looks up
// its nearest storm for every pixel, which needs no loop.
#pragma include "acron/surface.glsl"

CARRIED vec4 v_beam;
CARRIED vec3 v_ambient;
CARRIED vec3 v_lying;
#if STORMS_BY_PIXEL
CARRIED vec4 v_past_storms;  // the share of the beam that each lets through
flat CARRIED float v_storm;
flat CARRIED vec4 v_storm_origin_m;
flat CARRIED vec3 v_storm_scale;
flat CARRIED vec4 v_storm_slot;
#endif

#if IN_VERTEX
AcronBroad carry_weather(vec3 offset_m) {
    AcronBroad broad = acron_broad_weather(offset_m);
    vec4 past = vec4(1.0);
    int nearest = 0;
    float least_m = 1e9;
    for (int hero = 0; hero < acron_heroes; hero++) {
        vec4 origin_m = acron_hero_origin_m[hero];
        vec3 scale = acron_hero_scale[hero].xyz;
        past[hero] = acron_beam(acron_trimmed(acron_hero_depth(hero, offset_m), origin_m.w));
        float apart_m = length(cross(offset_m + origin_m.xyz - 0.5 / scale, acron_to_light));
        if (apart_m < least_m) nearest = hero;
        least_m = min(least_m, apart_m);
    }
#if STORMS_BY_PIXEL
    v_past_storms = past;
    v_storm = float(nearest);
    bool any_storm = acron_heroes > 0.0;
    v_storm_origin_m = any_storm ? acron_hero_origin_m[nearest] : vec4(0.0);
    v_storm_scale = any_storm ? acron_hero_scale[nearest].xyz : vec3(1.0);
    v_storm_slot = any_storm ? acron_hero_slot[nearest] : vec4(1.0);
#else
    broad.beam *= past.x * past.y * past.z * past.w;
#endif
    v_beam = vec4(broad.beam, broad.clear);
    v_ambient = broad.ambient;
    v_lying = broad.lying;
    return broad;
}
#else
AcronWeather ground_weather(vec3 offset_m) {
    float depth = acron_layer_depth(offset_m) + acron_sheet_depth(offset_m), unshaded = 1.0;
#if STORMS_BY_PIXEL
    depth += acron_trimmed(
        acron_box_depth(v_storm_origin_m, v_storm_scale, v_storm_slot, vec2(0.0), offset_m),
        v_storm_origin_m.w);
    vec4 others = max(v_past_storms, vec4(equal(vec4(v_storm), vec4(0.0, 1.0, 2.0, 3.0))));
    unshaded = others.x * others.y * others.z * others.w;
#endif
    AcronBroad broad = AcronBroad(v_beam.rgb, v_beam.a, v_ambient, v_lying);
    return acron_shadowed(broad, unshaded * acron_beam(depth));
}
#endif
