// The farm's work lights. Their brightness on screen is fixed, whatever the exposure: it is about
// right at night, but true lamps could not be seen under a storm by day.

uniform vec4 lamps[4];   // place from the site, and power
uniform float lamps_on;  // 0 to 1

const vec3 LAMP_COLOUR = 70.0 * vec3(1.0, 0.66, 0.3);  // on a white wall one metre away

// The exposed radiance that a surface reflects from the lamps. Each is shaded, and shines down.
vec3 lamplight(vec3 point_m, vec3 normal, vec3 albedo, vec3 to_camera, float shine) {
    vec3 mirrored = reflect(-to_camera, normal);
    float diffuse = 0.0, glint = 0.0;
    for (int index = 0; index < lamps.length(); ++index) {
        vec3 to_lamp = lamps[index].xyz - point_m;
        float squared_m2 = dot(to_lamp, to_lamp);
        to_lamp *= inversesqrt(squared_m2 + 1e-6);
        // The added area keeps the wall behind a lamp from burning out.
        float arriving = lamps[index].w * smoothstep(-0.05, 0.45, to_lamp.z) / (squared_m2 + 9.0);
        diffuse += arriving * max(dot(normal, to_lamp), 0.0);
        glint += arriving / (1.0 + 90.0 * (1.0 - dot(mirrored, to_lamp)));
    }
    return lamps_on * LAMP_COLOUR * (albedo * diffuse + 0.4 * shine * glint);
}
