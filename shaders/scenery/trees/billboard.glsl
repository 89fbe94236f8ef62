// A tree's billboard, facing the camera or the light. All four corners have the same attributes.

in vec4 p3d_Vertex;  // the foot of the trunk
in vec4 shape;       // half the width and half the height; half a hedge's length, east and north
in vec4 look;        // the corner (0 to 3), the atlas's cell, the tint (0 to 1), the draw distance

const vec2 CELLS = vec2(4.0, 2.0);
const float FIRST_BUSH = 6.0;
const float TRUNK = 0.17;  // the share of a cell's height that is bare trunk

struct Billboard {
    vec3 corner_m;  // from the foot
    vec3 right;
    vec3 up;
    vec2 uv;
};

Billboard billboard_facing(vec3 to_viewer) {
    // From below a billboard stays upright, or its trunk would leave the ground.
    to_viewer = normalize(vec3(to_viewer.xy + 1e-5, max(to_viewer.z, 0.0)));
    vec3 right = normalize(vec3(-to_viewer.y, to_viewer.x, 0.0));
    vec3 up = cross(to_viewer, right);
    float steepness = to_viewer.z * to_viewer.z;

    // From above, the crown hides the trunk and is as long as it is wide.
    vec2 corner = vec2(mod(look.x, 2.0), floor(0.5 * look.x));
    vec2 half_m = vec2(shape.x, mix(shape.y, shape.x, steepness));
    // A length of hedge is the same crown, drawn out along the hedge as that is seen.
    vec2 length_m = vec2(dot(shape.zw, right.xy), dot(shape.zw, up.xy));
    float width_m = half_m.x + abs(length_m.x);
    vec2 across_m = vec2(width_m, length_m.y * length_m.x / width_m);
    float height_m = half_m.y + abs(length_m.y) * half_m.x / width_m;
    vec2 on_card_m = mat2(across_m, vec2(0.0, height_m)) * (2.0 * corner - 1.0);

    float mirrored = step(0.5, fract(37.0 * look.z));
    float cropped = look.y < FIRST_BUSH ? TRUNK * steepness : 0.0;
    vec2 in_cell = vec2(abs(corner.x - mirrored), max(corner.y, cropped));
    vec2 cell = vec2(mod(look.y, CELLS.x), floor(look.y / CELLS.x));
    return Billboard(
        on_card_m.x * right + on_card_m.y * up + vec3(0.0, 0.0, 0.97 * shape.y),
        right * (1.0 - 2.0 * mirrored),
        up,
        (cell + 0.005 + 0.99 * in_cell) / CELLS  // clear of the next cell's texels
    );
}
