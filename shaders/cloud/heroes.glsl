#pragma once
// Heroes: voxel clouds. The near ones are marched with the deck, and each distant one by itself.
#pragma include "../acron/shadow.glsl"

uniform vec4 u_hero_form[4];
uniform vec4 u_hero_growths;
uniform vec4 u_distant[60];  // Five for each hero: see `distant_hero`.

#define MOST_DISTANT (u_distant.length() / 5)
const int NO_HERO = -1;

struct Hero {
    vec3 from_m;   // The camera, from the box's lowest corner.
    float growth;  // Its size, over that of its shape.
    vec4 scale;    // 1 / the box's size; its distance range.
    vec4 slot;     // Its voxels, and the slice of the atlas where they start.
    vec2 corner;   // The column and row where they start.
    vec4 form;     // The floor's height in the box, the edge's width, strength, anvil.
};

// While `is_isolated` is set, the only cloud is `isolated_hero`. Compilers fold the test away.
bool is_isolated = false;
Hero isolated_hero = Hero(vec3(0.0), 1.0, vec4(1.0), vec4(1.0), vec2(0.0), vec4(1.0));

Hero near_hero(int index) {
    return Hero(acron_hero_origin_m[index].xyz, u_hero_growths[index], acron_hero_scale[index],
        acron_hero_slot[index], vec2(0.0), u_hero_form[index]);
}

Hero distant_hero(int index) {
    vec4 origin_m = u_distant[5 * index];
    return Hero(origin_m.xyz, origin_m.w, u_distant[5 * index + 1], u_distant[5 * index + 2],
        u_distant[5 * index + 4].xy, u_distant[5 * index + 3]);
}

// Where a ray is in a hero's box, which drops with the earth as seen at its middle.
vec2 box_span(Hero hero, vec3 direction) {
    vec3 scale = hero.scale.xyz, from_m = hero.from_m;
    from_m.z += acron_drop_m(0.5 / scale.xy - from_m.xy);
    return acron_cube_span(from_m * scale, direction * scale);
}

float hero_depth(Hero hero, float scale, vec3 offset_m) {
    return acron_box_depth(
        vec4(hero.from_m, scale), hero.scale.xyz, hero.slot, hero.corner, offset_m);
}

// The optical depth of cloud toward the key light, from the shadow volumes. A hero that is about to
// become a distant one fades its shadow on all but itself, the `own` one.
float cached_light_depth(vec3 offset_m, int own) {
    float depth = acron_layer_depth(offset_m);
    for (int index = 0; index < HEROES; index++) {
        Hero hero = near_hero(index);
        bool whole = DISTANT == 1 && index == own;
        depth += hero_depth(hero, whole ? hero.growth : acron_hero_origin_m[index].w, offset_m);
    }
    if (is_isolated) depth += hero_depth(isolated_hero, isolated_hero.growth, offset_m);
    return depth;
}
