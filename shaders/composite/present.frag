// The present pass: anti-aliasing and tone mapping, unless the host does its own tone mapping.
#pragma include "../common/camera.glsl"

uniform float u_night;  // The share of scotopic (night) vision, 0..1.
uniform sampler2D u_radiance;

in vec2 v_uv;
out vec4 o_colour;

// Reinhard-compressed radiance, so that one bright pixel cannot outweigh its neighbours.
vec3 compressed(vec2 uv) {
    vec3 radiance = textureLod(u_radiance, uv, 0.0).rgb;
    return radiance / (1.0 + radiance);
}

float luma(vec2 uv) {
    float green = textureLod(u_radiance, uv, 0.0).g;
    return green * inversesqrt(green * (1.0 + green) + 1e-9);
}

// Blurs along an edge and never across it, after Lottes's FXAA.
vec3 antialiased() {
#if SMOOTH_EDGES
    vec2 half_pixel = 0.5 / u_size, turned = vec2(half_pixel.x, -half_pixel.y);
    float rising = luma(v_uv + half_pixel) - luma(v_uv - half_pixel);
    float falling = luma(v_uv + turned) - luma(v_uv - turned);
    vec2 along = vec2(falling - rising, falling + rising);
    float contrast = length(along) + 1e-6;
    vec2 reach = along / contrast * 1.3 * half_pixel * smoothstep(0.03, 0.1, contrast);
    vec3 centre = 0.5 * (compressed(v_uv + reach) + compressed(v_uv - reach));
    return centre / max(1.0 - centre, 1e-3);
#else
    return textureLod(u_radiance, v_uv, 0.0).rgb;
#endif
}

// A film-like curve on each channel, so that bright colours run to yellow and then to white.
vec3 tone_mapped(vec3 radiance) {
    float grey = dot(radiance, vec3(0.2126, 0.7152, 0.0722));
    radiance =
        mix(radiance, grey * vec3(0.72, 0.95, 1.45), 0.7 * u_night / (1.0 + 60.0 * grey * grey));
    radiance = max(mix(vec3(grey), radiance, 1.08), 0.0);
    vec3 curved = radiance * (0.72 + 1.7 * radiance);
    vec3 shown = 1.02 * curved / (curved + 0.56);
    if (DISPLAY_ENCODES == 1) return shown;
    // sRGB from roots, which cost less than a power.
    vec3 root = sqrt(shown), fourth = sqrt(root);
    vec3 encoded = 0.6620 * root + 0.6841 * fourth - 0.3236 * sqrt(fourth) - 0.0225 * shown;
    return min(max(encoded, 0.04), 12.92 * shown);
}

void main() {
#if TONE_MAP
    float dither = (fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029))) - 0.5)
        / (DISPLAY_ENCODES == 1 ? 2550.0 : 255.0);
    o_colour = vec4(tone_mapped(antialiased()) + dither, 1.0);
#else
    o_colour = vec4(textureLod(u_radiance, v_uv, 0.0).rgb, 1.0);
#endif
}
