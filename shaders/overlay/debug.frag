// The debug views, drawn in place of the picture.
#pragma include "../cloud/density.glsl"
#pragma include "../common/camera.glsl"

uniform float u_debug_view;  // The order of DEBUG_VIEWS in acron/render/overlays/geometry.py.
uniform sampler2D u_marched_distance;
uniform sampler2DArray u_rain_map;

in vec2 v_uv;
out vec4 o_colour;

// Black, blue, red, yellow, white.
vec3 heat(float share) {
    return clamp(vec3(4.0 * share - 1.0, 4.0 * share - 2.0,
                     max(1.0 - abs(4.0 * share - 1.0), 4.0 * share - 3.0)),
        0.0, 1.0);
}

// 96 km from bottom to top, north up, about the camera: cloud white, rain blue, wet ground green.
vec3 weather_map() {
    vec2 offset_m = (v_uv - 0.5) * vec2(u_size.x / u_size.y, 1.0) * 96000.0;
    float cloud = envelope_at(vec3(offset_m, acron_deck.x + 250.0 - acron_camera_m.z)).profile;
    vec3 colour = mix(vec3(0.02, 0.02 + 0.15 * acron_ground_at(offset_m).wetness, 0.02), vec3(0.8),
        smoothstep(0.3, 0.6, cloud));
    colour = mix(colour, vec3(0.0, 0.15, 1.0),
        1.0 - exp(-0.1 * textureLod(u_rain_map, vec3(acron_ground_uv(offset_m), 0.0), 0.0).r));
    return length(offset_m) < 600.0 ? vec3(1.0, 0.0, 0.0) : colour;
}

// Level slices through the heroes' atlases: shape below and light above.
vec3 atlas_slices() {
    vec2 cell = v_uv * 4.0;
    vec3 uvw = vec3(fract(cell), (floor(cell.x) + 4.0 * mod(floor(cell.y), 2.0) + 0.5) / 8.0);
    vec3 shape = textureLod(u_hero_shapes, uvw, 0.0).rgb;
    return HEROES == 0 ? vec3(0.0)
        : cell.y < 2.0 ? shape * shape
                       : heat(textureLod(acron_hero_lights, uvw, 0.0).r);
}

void main() {
    vec4 marched = textureLod(u_marched_distance, v_uv, 0.0);
    vec3 at_m = along_ray(normalize(lens_ray(v_uv)), 1000.0 * marched.y / max(marched.z, 1e-5));
    vec3 light_depth = heat(log2(1.0 + cached_light_depth(at_m, NO_HERO)) / 10.0) * marched.z;
    vec3 views[4] =
        vec3[](heat(marched.w / MOST_STEPS), light_depth, weather_map(), atlas_slices());
    o_colour = vec4(views[int(u_debug_view)], 1.0);
}
