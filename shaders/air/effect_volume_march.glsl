#pragma once
// The aerial perspective of a ray that may cross effect volumes.
#pragma include "rain_shaft_lookup.glsl"
#pragma include "effect_volumes.glsl"

#if VOLUMES
// Shafts that fall through a volume are mixed with what it holds, and do not lie in front of it.
AerialPerspective among_shafts(
    AerialPerspective aerial, RainShafts shafts, float depth, vec3 own_depth
) {
    vec3 transmittance = aerial.transmittance * exp(-depth);
    vec3 own_light = aerial.inscatter / max(1.0 - aerial.transmittance, 1e-6);
    vec3 share = depth / (depth + own_depth + 1e-9);
    return AerialPerspective(
        transmittance, (1.0 - transmittance) * mix(own_light, shafts.light, share));
}

// Marches from one volume's edge to the next, front to back.
AerialPerspective march_effect_volumes(
    vec3 direction, float t_m, AirShadow shadow, RainShafts shafts
) {
    vec2 spans_m[VOLUMES];
    for (int index = 0; index < VOLUMES; index++) {
        spans_m[index] = volume_span(volume_of(index), direction);
    }
    AerialPerspective aerial = AerialPerspective(vec3(1.0), vec3(0.0));
    AirDepths before = AirDepths(vec3(0.0), 0.0, 0.0);
    float from_m = 0.0, shafts_before = 0.0;
    do {
        float to_m = t_m;
        ivec3 setters = ivec3(-1);
        for (int index = VOLUMES - 1; index >= 0; index--) {
            Volume volume = volume_of(index);
            vec2 span_m = spans_m[index];
            bool inside = span_m.x <= from_m && from_m < span_m.y;
            float step_m = max(volume_step_m(volume, direction), 1.0);
            float ahead_m = span_m.x > from_m ? span_m.x : t_m;
            to_m = min(to_m, inside ? min(span_m.y, from_m + step_m) : ahead_m);
            ivec3 sets = ivec3(equal(ivec3(inside ? volume.sets : -1), ivec3(0, 1, 2)));
            setters += sets * (index - setters);
        }
        vec2 wet = fog_and_rain_depths(direction, to_m);
        AirDepths all = AirDepths(gas_depth(direction, to_m), wet.x, wet.y);
        AirDepths own = AirDepths(max(all.gas - before.gas, 0.0),
            max(all.fog - before.fog, 0.0), max(all.rain - before.rain, 0.0));
        float shaft_depth = SHAFTS == 1 ? depth_before(shafts.levels_m, shafts.opacity, to_m) : 0.0;

        // The shafts count as rain while a volume takes its share of that.
        float own_shafts = shaft_depth - shafts_before;
        vec3 middle_m = along_ray(direction, from_m + 0.5 * min(to_m - from_m, 20000.0));
        AirDepths set = within_volumes(own, setters, middle_m, to_m - from_m);
        int setter = setters.x >= 0 ? setters.x : max(setters.y, setters.z);
        vec2 body = setter >= 0 ? volume_edge_noise(max(setter, 0), direction) : vec2(0.0, 1.0);
        float snow = snow_share_at(acron_camera_m.z + middle_m.z);
        vec3 unset = vec3(lessThan(setters, ivec3(0)));
        own_shafts *= mix(1.0, unset.x * dot(unset.yz, vec2(1.0 - snow, snow)), body.x);
        // Where a volume clears the air, its edge is sharp: there is nothing in it to be ragged.
        bool clears = set.gas.g + set.fog + set.rain < own.gas.g + own.fog + own.rain;
        body = clears ? vec2(1.0) : body;
        body.y = mix(1.0, body.y, 1.0 - exp(-body.x * (set.fog + set.rain)));
        own = AirDepths(mix(own.gas, set.gas, body.x), mix(own.fog, set.fog, body.x),
            mix(own.rain, set.rain, body.x));

        float seen_m = setters.x >= 0
            ? from_m + (to_m - from_m) * 2.0 / max(own.fog, 2.0)
            : fog_seen_m(direction, max(fog_entry_m(direction, to_m), from_m), to_m);
        float outside = setter >= 0 && !clears ? 0.0 : above_share(own);
        AerialPerspective part = segment_perspective(
            direction, own, shadow_at(shadow, to_m), shadow_at(shadow, seen_m), outside);
        part = setter >= 0 ? among_shafts(part, shafts, own_shafts, own.gas + own.fog + own.rain)
                           : behind_shafts(part, shafts, own_shafts);
        aerial.inscatter += aerial.transmittance * part.inscatter * body.y;
        aerial.transmittance *= part.transmittance;
        before = all;
        shafts_before = shaft_depth;
        from_m = to_m;
    } while (from_m < t_m && aerial.transmittance.r > 1e-5);
    return aerial;
}
#endif
