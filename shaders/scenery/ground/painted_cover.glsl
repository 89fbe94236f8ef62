// The surface of painted land cover: a user's map, or patches on the farmland.
// Include farmland.glsl first.

uniform sampler2D cover_codes;    // acron.terrain.LandCover at each node; 255 where unpainted
uniform sampler2D cover_colours;  // albedo over `brightest_cover`, and the share of water
uniform sampler2D cover_materials;    // by code: albedo likewise, and how mottled it is
uniform sampler2D town;           // a repeating plan of streets, roofs and gardens
uniform float cover_m;            // between nodes
uniform float town_m;
uniform float brightest_cover;

const int COVER_CROP = 1, COVER_WATER = 4, COVER_TOWN = 6, UNPAINTED = 255;
const float FIELDS_M = 16384.0;

// The cover's code at a place. Its outline is jittered by up to half a node, to hide the lattice.
int cover_code(vec2 at_m) {
    vec2 wander = texture(mottle, at_m / (64.0 * cover_m)).rg - 0.5;
    ivec2 node = ivec2(round(at_m / cover_m + clamp(1.5 * wander, -0.5, 0.5)));
    node &= textureSize(cover_codes, 0) - 1;
    return int(255.0 * texelFetch(cover_codes, node, 0).r + 0.5);
}

// The surface of a cover. `bare` is the terrain's normal. Distant nodes blend to their mean colour.
GroundSurface painted_surface(int code, vec2 at_m, vec3 offset_m, vec3 bare) {
    vec2 span_m = fwidth(at_m);
    float pixel_m = 0.5 * (span_m.x + span_m.y);
    vec4 patches = texture(mottle, at_m / MOTTLE_M) - 0.5;
    float broad = texture(mottle, at_m / (9.0 * MOTTLE_M)).r - 0.5;
    vec4 fine = detail_at(offset_m) * (texture(grain, at_m / GRAIN_M) - 0.5);
    vec4 mean = texture(cover_colours, (at_m / cover_m + 0.5) / vec2(textureSize(cover_codes, 0)));
    vec4 field = texture(fields, at_m / FIELDS_M);
    vec3 plan = texture(town, at_m / town_m).rgb;

    vec4 look = texelFetch(cover_materials, ivec2(code == UNPAINTED ? 0 : code, 0), 0);
    vec3 albedo = brightest_cover * look.rgb * look.rgb;
    if (code == COVER_CROP) albedo = mix(BRIGHTEST_ALBEDO * field.rgb, 0.7 * CANOPY, field.a);
    if (code == COVER_TOWN) albedo = brightest_cover * plan * plan;
    float water = float(code == COVER_WATER);
    float blended = clamp(pixel_m / cover_m - 1.0, 0.0, 1.0);
    albedo = mix(albedo, brightest_cover * mean.rgb * mean.rgb, blended);
    water = mix(water, mean.a, blended);

    float mottling = look.a * (1.0 - water);
    albedo *= 1.0 + mottling * (0.9 * patches.r + 1.1 * patches.g + broad + fine.r);
    vec3 normal = normalize(bare + vec3(1.4 * mottling * mottling * patches.ba, 0.0));
    vec3 ripples = normalize(vec3(0.1 * fine.ba - 0.06 * normalize(offset_m).xy, 1.0));
    return GroundSurface(albedo, normalize(mix(normal, ripples, water)), water, fine, pixel_m);
}
