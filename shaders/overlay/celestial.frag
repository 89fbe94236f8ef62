// The discs and glare of the sun and the moon, and the stars' points.
#pragma include "../common/camera.glsl"
#pragma include "../acron/light.glsl"

uniform sampler2D u_scene_depth;
uniform sampler2D u_cloud;

in vec3 v_radiance;
in vec3 v_disc;
flat in vec4 v_lit;
out vec4 o_colour;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float from_centre = length(v_disc.xy);
    float disc = clamp((1.0 - from_centre) / v_disc.z + 0.5, 0.0, 1.0);
    float square = from_centre * from_centre;

    // Haze and the eye spread a little of the light into a glare, which ends inside the square.
    float glare = max(1.0 / (1.0 + square) - 1.0 / (v_lit.w == 0.0 ? 577.0 : 65.0), 0.0);
    vec3 normal = vec3(v_disc.xy, sqrt(max(1.0 - square, 0.0)));
    float maria = 0.75 + 0.25 * sin(3.1 * v_disc.x + 1.0) * sin(2.7 * v_disc.y + 4.0);
    float moon = disc * maria * smoothstep(-0.05, 0.15, dot(normal, v_lit.xyz))
        + 0.025 * glare * (1.0 + v_lit.z);
    float shape = v_lit.w == 0.0 ? disc + 0.002 * glare * sqrt(glare)
        : v_lit.w == 1.0         ? moon
                                 : exp(-square);

    float clear = 1.0 - textureLod(u_cloud, gl_FragCoord.xy / u_size, 0.0).a;
    bool sky = texelFetch(u_scene_depth, pixel, 0).r == 1.0
        && normalize(lens_ray(gl_FragCoord.xy / u_size)).z > acron_sky_frame.z;
    // The bound keeps the sun within a half float.
    o_colour = vec4(sky ? min(v_radiance * shape * clear * clear * clear, 2e4) : vec3(0.0), 0.0);
}
