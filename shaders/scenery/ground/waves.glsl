// Waves show the eye mostly their near faces, which mirror less and higher sky: from any distance,
// rough water is darker.

uniform vec3 lake;  // how far it has spread inland [m], its silt, and its waves' height [m]

float roughness() {
    return lake.z / (lake.z + 0.2);
}

vec2 wave_tilt(float rough, vec3 view_ray) {
    return -0.24 * rough * view_ray.xy;
}
