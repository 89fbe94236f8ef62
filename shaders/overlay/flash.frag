// Lightning's glow in cloud and air. It is added last, so that it never enters the history.
#pragma include "../temporal/upsample.glsl"
#pragma include "../air/lookup.glsl"

uniform sampler2D u_scene_depth;
uniform sampler2D u_cloud_distance;

in vec2 v_uv;
out vec4 o_colour;

void main() {
    vec3 ray = lens_ray(v_uv), direction = normalize(ray);
    float scene_m = surface_distance_m(textureLod(u_scene_depth, v_uv, 0.0).r, ray);
    vec4 cloud = cloud_before(v_uv, scene_m);
    vec3 distance = textureLod(u_cloud_distance, v_uv, 0.0).xyz;
    float cloud_m = 1000.0 * distance.y / max(distance.z, 1e-5) + 1.0;

    // Light diffuses out from the channel. The cloud's own shading lends it the billows' relief.
    vec3 at_m = along_ray(direction, cloud_m);
    float from_flash_km = 0.001 * length(at_m - acron_flash_m);
    vec2 reach = vec2(0.02 * u_size.y / u_size.x, 0.02);
    vec4 about = textureLod(u_cloud, v_uv + reach, 0.0) + textureLod(u_cloud, v_uv - reach, 0.0)
        + textureLod(u_cloud, v_uv + reach * vec2(1.0, -1.0), 0.0)
        + textureLod(u_cloud, v_uv - reach * vec2(1.0, -1.0), 0.0);
    float relief = clamp(about.g * cloud.a / max(cloud.g * about.a, 1e-6), 0.8, 1.25);
    float inner = relief * (2.6 * exp(-0.55 * from_flash_km) + 0.08 * acron_flash_falloff(at_m));
    AerialPerspective aerial = aerial_perspective(v_uv, direction, cloud_m);

    // The air and rain round about glow as well.
    float nearest_m =
        clamp(dot(acron_flash_m, direction), 1.0, min(scene_m, cloud.a > 0.5 ? cloud_m : SKY_M));
    float glow_m = min(scene_m, nearest_m + 3000.0);
    float air_opacity = 1.0 - aerial_perspective(v_uv, direction, glow_m).transmittance.g;
    float outer = 0.3 * air_opacity * acron_flash_falloff(direction * nearest_m);
    o_colour = vec4(acron_flash_light * (inner * cloud.a * aerial.transmittance + outer), 0.0);
}
