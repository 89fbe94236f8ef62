// The composite pass: the host's scene, with sky, aerial perspective and cloud added.
#pragma include "../air/lookup.glsl"
#pragma include "../scene/transparent.glsl"
#pragma include "../temporal/upsample.glsl"

uniform sampler2D u_scene;
uniform sampler2D u_scene_depth;
uniform sampler2D u_transparent;
uniform sampler2D u_transparent_depth;

in vec2 v_uv;
out vec4 o_radiance;

// Premultiplied colour at a distance, as it reaches the camera.
vec3 attenuated(vec4 colour, vec3 direction, float t_m) {
    AerialPerspective aerial = aerial_perspective(v_uv, direction, t_m);
    vec4 cloud = cloud_before(v_uv, t_m);
    return (colour.rgb * aerial.transmittance + aerial.inscatter * colour.a) * (1.0 - cloud.a)
        + cloud.rgb * colour.a;
}

void main() {
    vec3 ray = lens_ray(v_uv), direction = normalize(ray);
    float depth = textureLod(u_scene_depth, v_uv, 0.0).r, t_m = surface_distance_m(depth, ray);
    vec3 colour = t_m < SKY_M ? clamp(textureLod(u_scene, v_uv, 0.0).rgb, 0.0, 1e4) : vec3(0.0);
    vec4 layer = vec4(colour, 1.0), blended = vec4(0.0);
    float blended_m = 0.0;
#if TRANSPARENCY
    blended = clamp(textureLod(u_transparent, v_uv, 0.0), 0.0, 1e4);
    // Alpha starts high. Blending over it scales it down, while adding light barely changes it.
    blended.a = clamp((EMPTY_ALPHA - blended.a) / (EMPTY_ALPHA - 1.0), 0.0, 1.0);
    // What writes no depth, such as particles, is taken to be close.
    float blended_depth = textureLod(u_transparent_depth, v_uv, 0.0).r;
    blended_m = scene_distance_m(blended_depth < depth - 2e-7 ? blended_depth : 0.0, length(ray));
#endif

    // A loop, because on a software renderer only leaving one saves the time of the second layer.
    vec3 radiance = vec3(0.0);
    do {
        radiance = radiance * (1.0 - layer.a) + attenuated(layer, direction, t_m);
        layer = blended;
        t_m = blended_m;
        blended -= layer;  // To zero, in a way that keeps the compiler from unrolling.
    } while (any(greaterThan(layer, vec4(0.0))));
    o_radiance = vec4(radiance, 1.0);
}
