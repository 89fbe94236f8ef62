#version 330
// One ring of a geometry clipmap (Losasso and Hoppe 2004). Vertices stay on the land's lattice as
// the camera moves, and a ring morphs into the next before it meets it.
#pragma include "scenery/ground/ground_weather.glsl"
#pragma include "scenery/ground/waves.glsl"

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform sampler2D heights;
uniform float lattice_m;   // between the texels of `heights`
uniform vec2 centre_m;     // the model's origin, within one period of the land
uniform float cell_m;      // this ring's cell
uniform vec2 ring_cells;   // from its middle to its outer edge, and to where it starts to morph

in vec4 p3d_Vertex;  // in cells from the middle of the hole
out vec3 v_offset_m;
out vec2 v_at_m;
out vec3 v_reflected_sky;  // in water too far off for its ripples to show

float height_m(vec2 at_m) {
    return texelFetch(heights, ivec2(round(at_m / lattice_m)) & (textureSize(heights, 0) - 1), 0).r;
}

void main() {
    // The hole follows the ring inside it, and the outer edge the hole of the ring outside.
    vec2 hole = floor(centre_m / cell_m);
    vec2 middle = 2.0 * floor(0.5 * hole);
    vec2 cell = clamp(hole + p3d_Vertex.xy - middle, -ring_cells.x, ring_cells.x);
    vec2 odd = mod(cell, 2.0);
    // On the edge, odd vertices merge with their neighbours: a T-junction would leak pixels.
    if (max(abs(cell.x), abs(cell.y)) == ring_cells.x) {
        cell -= odd;
        odd = vec2(0.0);
    }
    v_at_m = (middle + cell) * cell_m;

    vec4 level_view = p3d_ModelViewMatrix * vec4(v_at_m - centre_m, 0.0, 1.0);
    vec2 away = abs(acron_offset_m(level_view.xyz).xy) / cell_m;
    float coarseness = smoothstep(ring_cells.y, ring_cells.x - 2.0, max(away.x, away.y));
    float fine_m = height_m(v_at_m);
    float coarse_m = 0.5 * (height_m(v_at_m - odd * cell_m) + height_m(v_at_m + odd * cell_m));

    vec4 view = level_view + p3d_ModelViewMatrix[2] * (fine_m + coarseness * (coarse_m - fine_m));
    v_offset_m = acron_offset_m(view.xyz);
    AcronWeather weather = acron_shadowed(vertex_weather(v_offset_m), 1.0);
    vec3 view_ray = normalize(v_offset_m);
    vec3 water = normalize(vec3(wave_tilt(roughness(), view_ray), 1.0));
    v_reflected_sky = acron_mirrored_sky(weather, reflect(view_ray, water));
    gl_Position = p3d_ProjectionMatrix * acron_bend(view);
}
