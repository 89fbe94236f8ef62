// The lakes' waves. The eye sees mostly their near faces, which reflect less and higher sky, so
// rough water is darker from any distance.

uniform vec3 lake;  // how far it has spread inland [m], its silt, and its waves' height [m]

float roughness() {
    return lake.z / (lake.z + 0.2);
}

vec2 wave_tilt(float rough, vec3 view_ray) {
    return -0.24 * rough * view_ray.xy;
}
