// Copies the opaque scene's depth into the transparent buffer, so that it hides objects there.
#pragma include "transparent.glsl"

uniform sampler2D u_scene_depth;

out vec4 o_colour;

void main() {
    gl_FragDepth = texelFetch(u_scene_depth, ivec2(gl_FragCoord.xy), 0).r;
    o_colour = vec4(0.0, 0.0, 0.0, EMPTY_ALPHA);
}
