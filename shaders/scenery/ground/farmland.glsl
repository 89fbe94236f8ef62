// The farmland's surface at a place, from the maps in acron.terrain.
// The constants that are not declared here come from scenery/farmland_textures.py.
#pragma include "acron/place.glsl"
#pragma include "scenery/common/gusts.glsl"
#pragma include "scenery/common/patterns.glsl"
#pragma include "scenery/ground/waves.glsl"

uniform sampler2D fields;  // survey map: albedo over `BRIGHTEST_ALBEDO`, and tree cover
uniform sampler2D plots;   // survey map: the parcels' codes
uniform sampler2D traits;  // by use: the contrast of rows, of tramlines and of swaths; stoniness
uniform sampler2D relief;  // slope east and north; the forests' outline; dryness, down to water
uniform sampler2D grain;   // tufts, stones and ripples
uniform float lattice_m;

const float MOTTLE_M = 1024.0;
const float GRAIN_M = 16.0;
const int ROAD = 0, TRACK = 1, HEDGE = 3, TREE = 4;
const vec3 ASPHALT = vec3(0.115, 0.11, 0.102);
const vec3 DIRT = vec3(0.2, 0.165, 0.115);
const vec3 VERGE = vec3(0.095, 0.115, 0.045);
const vec3 CANOPY = vec3(0.055, 0.08, 0.035);
const vec3 LAKE = vec3(0.012, 0.022, 0.024);
const vec3 SILT = vec3(0.1, 0.078, 0.045);
const vec3 FOAM = vec3(0.55);

struct GroundSurface {
    vec3 albedo;
    vec3 normal;
    float gloss;
    vec4 grain;     // from -0.5 to 0.5
    float pixel_m;  // how much ground a pixel covers
};

// As acron.terrain.farmland.survey.to_survey.
vec2 to_survey(vec2 at_m) {
    const vec4 shears[] = vec4[](SHEARS);
    for (int index = 0; index < shears.length(); ++index) {
        float phase = dot(shears[index].xy, at_m);
        at_m += shears[index].zw * clamp(abs(phase - round(phase)) - 0.125, 0.0, 0.3);
    }
    return at_m;
}

// The fields' texel: mipmapped from afar, but with edges one pixel wide from close by.
vec4 field_at(vec2 plot, vec2 span) {
    vec2 size = vec2(textureSize(fields, 0));
    vec2 edge = round(plot);
    vec2 sharp = edge + clamp((plot - edge) / min(span, 1.0), -0.5, 0.5);
    // A smaller footprint than the true one keeps fields apart when seen at a grazing angle.
    return textureGrad(fields, sharp / size, 0.65 * dFdx(plot) / size, 0.65 * dFdy(plot) / size);
}

// The weight of fine detail. It is 0 by the edge of the first ring, 1.75 km off at the nearest.
float detail_at(vec3 offset_m) {
    return clamp(3.5 - length(offset_m * vec3(1.0, 1.0, 0.85)) / 500.0, 0.0, 1.0);
}

// The share of the water that is white, from Beaufort force 4 up. Each cap swells and fades.
float whitecaps(vec2 at_m, float gust, float resolved, float froth) {
    float breaking = smoothstep(0.1, 0.33, lake.z * (1.0 + gust));
    if (lake.z < 0.07 || resolved == 0.0) return 0.02 * breaking;
    vec2 at = (at_m + vec2(1.4, -1.0) * acron_time_s) / vec2(7.0, 5.0), cell = floor(at);
    // Repeats within an hour's drift, so that the clock's wrap is not seen.
    vec2 tile = mod(cell, 360.0);
    vec3 random = fract(mat2x3(0.819, 0.671, 0.55, 0.382, 0.755, 0.57) * tile);
    random = fract(97.0 * random * random.yzx);
    float life = 1.0 - abs(2.0 * fract(0.25 * acron_time_s + random.z) - 1.0);
    vec2 from_cap = (fract(at) - 0.2 - 0.6 * random.xy) * vec2(5.0, 7.0);
    float cap = smoothstep(0.0, 0.7, breaking * life * (1.15 + 2.2 * froth) - length(from_cap));
    return mix(0.02 * breaking, cap, resolved);
}

// The farmland's albedo, normal and gloss.
// A constant `detail` of 0 lets the compiler drop three fetches and half the arithmetic.
GroundSurface farmland_surface(vec2 at_m, vec3 offset_m, float detail) {
    vec2 nodes = vec2(textureSize(relief, 0));
    vec4 terrain = texture(relief, (at_m / lattice_m + 0.5) / nodes);
    vec4 patches = MOTTLED == 1 ? texture(mottle, at_m / MOTTLE_M) - 0.5 : vec4(0.0);
    vec2 plot = to_survey(at_m) / PLOT_M;
    vec2 span = fwidth(plot) + 1e-5;  // never zero, for it divides
    float pixel_m = 0.5 * PLOT_M * (span.x + span.y);

    float inland_m = (terrain.a - SHORE) * WATER_OUTLINE_M + 45.0 * patches.r - lake.x;
    float water = inside(-inland_m, pixel_m + 2.0);
    // Whole tiles in an hour, so that the clock's wrap is not seen.
    vec2 drift = step(inland_m, 0.0) * vec2(90.0, -72.0) * (acron_time_s / 3600.0);
    vec4 fine = detail * (texture(grain, at_m / GRAIN_M + drift) - 0.5);

    vec4 field = field_at(plot, span);
    ivec2 texel = ivec2(floor(plot)) & (textureSize(plots, 0) - 1);
    int code = int(255.0 * texelFetch(plots, texel, 0).r + 0.5);
    int use = code >> 3;
    bool northward = (code & 1) == 1;
    float across = northward ? plot.x : plot.y;
    float across_span = northward ? span.x : span.y;
    // The codes are not filtered, so what comes of them fades before a plot shrinks to a pixel.
    float resolved = detail * clamp(1.7 - 2.0 * max(span.x, span.y), 0.0, 1.0);
    vec4 trait = resolved * texelFetch(traits, ivec2(use, 0), 0);

    // Crops: ripe where it is dry, green where it is damp, and drilled in rows.
    float dry = 1.7 * (terrain.a - 0.7) + patches.r;
    vec3 albedo = BRIGHTEST_ALBEDO * field.rgb * (1.0 + dry * vec3(0.85, 0.55, 0.5));
    float from_wheel = abs(distance_to_integer(across / 3.0 + 0.1) - 0.04) + 0.015 * fine.r;
    float tramlines = line_coverage(from_wheel, 0.022, across_span / 3.0 + 0.006);
    float marks = trait.r * furrows(11.0 * across + 0.5 * fine.b, 11.0 * across_span)
        + trait.b * furrows(across, across_span) * (1.0 + 3.0 * patches.r) - trait.g * tramlines;
    albedo *= (1.0 + marks) * (1.0 + mix(fine.r * vec3(1.7, 1.4, 1.1), fine.ggg, trait.a));
    // A gust lays the crop over, and shows the paler backs of its leaves.
    float bend = gust_at(at_m) * min(0.11 * length(acron_wind_mps), 1.2);
    albedo *= 1.0 + bend * resolved * max(1.0 - trait.a, 0.0);

    // Strips: a road between gravel shoulders, or two ruts in the grass.
    float from_middle = abs(fract(across) - 0.5);
    float ragged = from_middle + 0.07 * fine.r;
    float road = resolved * float(use == ROAD);
    float paved = line_coverage(from_middle, 0.78, across_span);
    float paint =
        line_coverage(from_middle, 0.018, across_span) * step(fract(plot.x + plot.y), 0.4);
    float polish = furrows(5.0 * across, 5.0 * across_span);
    vec3 tarmac = ASPHALT * (1.0 + 0.4 * fine.g + 0.5 * patches.r + 0.1 * polish);
    vec3 shoulder =
        mix(VERGE, DIRT, line_coverage(ragged, 0.9, across_span + 0.03)) * (1.0 + fine.g);
    albedo = mix(albedo, mix(shoulder, tarmac + 0.35 * paint, paved), road);
    float ruts = line_coverage(abs(ragged - 0.12), 0.15, across_span + 0.04);
    vec3 track = mix(VERGE * (1.0 + 1.5 * fine.r), DIRT * (1.2 + fine.g), ruts);
    albedo = mix(albedo, track, resolved * float(use == TRACK));

    // Trees: crowns stand out from the edge of a hedge or a wood.
    float hedged = float(use == HEDGE || use == TREE);
    float narrowed = inside(0.9 * field.a - 0.45 - ragged + 0.2 * patches.g, across_span + 0.1);
    float forest_m = (terrain.b - 0.5) * FOREST_OUTLINE_M + 40.0 * patches.r + 12.0 * patches.g;
    float forest = inside(forest_m, 1.5 * pixel_m + 3.0);
    float wood = max(mix(field.a, narrowed, resolved * hedged), forest);
    vec3 canopy = CANOPY * (0.66 + 1.15 * patches.g) * (1.0 + fine.r + dry * vec3(0.7, 0.35, 0.1));
    // Reeds and rough grass ring the water.
    albedo = mix(albedo, 0.8 * VERGE * (1.0 + fine.r), inside(22.0 - inland_m, pixel_m + 6.0));
    albedo = mix(albedo, canopy, wood);

    vec2 slope = 2.0 * terrain.rg - 1.0;
    vec2 tilt = 1.6 * wood * patches.ba - slope * abs(slope);
    float rough = roughness() * (1.0 + 1.3 * patches.r + 0.6 * patches.g);  // gusts draw streaks
    vec2 ripples = fine.ba * (0.03 + 0.7 * rough) + wave_tilt(rough, normalize(offset_m));
    float caps_resolved = water * detail * clamp(1.5 - 0.25 * pixel_m, 0.0, 1.0);
    float foam = whitecaps(at_m, patches.r, caps_resolved, fine.r);
    return GroundSurface(
        mix(albedo, mix(mix(LAKE, SILT, lake.y), FOAM, foam), water),
        normalize(vec3(mix(tilt, ripples, water), 1.0)),
        max(0.5 * road * paved * (1.0 - wood), water),
        fine,
        pixel_m
    );
}

// The normal tilted toward a low sun, which lights blades and clods but only grazes a plane.
vec3 vegetation_normal(vec3 normal, float gloss, vec3 to_light) {
    float standing = max(1.0 - 3.0 * gloss, 0.0);
    return normalize(normal + 0.22 * standing * (1.0 - to_light.z) * vec3(to_light.xy, 0.0));
}
