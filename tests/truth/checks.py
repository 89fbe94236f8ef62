"""Holds the picture of one weather to `World.sample`.

    python -m tests.truth.checks FIRST_SEED COUNT [QUALITY]

Each check yields a sentence for each disagreement. The margins are listed in docs/testing.md.
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
from direct.showbase.DirectObject import DirectObject
from panda3d.core import CardMaker, Shader, Vec3

from acron import physics
from acron.viewer.demo_scene import DemoScene
from tests.truth.weathers import Case, begun, random_case

CLOUD_PER_M = 0.07
BOARD_DEPTHS, HIDDEN_DEPTH = (0.3, 1.0, 2.0), 7.0  # optical
FARTHEST_BOARD_M = 50_000
BOARD_FOV_DEG, WIDE_FOV_DEG = 6.0, 60.0
WHITE = 50.0  # so much brighter than any air that its glare is what is measured
VERTEX = """#version 330
uniform mat4 p3d_ModelViewProjectionMatrix;
in vec4 p3d_Vertex;
out vec2 v_place;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    v_place = p3d_Vertex.xz;
}"""
PLAIN = """#version 330
uniform float brightness;
out vec4 o_colour;
void main() { o_colour = vec4(vec3(brightness), 1.0); }"""
# The share of the beam that a game's own shader gets, over a level square round the camera.
SUNLIT = """#version 330
#pragma include "acron/surface.glsl"
uniform float brightness;
in vec2 v_place;
out vec4 o_colour;
void main() {
    vec3 offset_m = vec3(4000.0 * v_place, 0.0);
    float clear = acron_key_light_at(offset_m).g / acron_through_sheets(acron_camera_m.z);
    o_colour = vec4(vec3(brightness * acron_weather(offset_m).direct.g / clear), 1.0);
}"""


class Rig:
    """A stage with cards that are fixed to its camera."""

    def __init__(self, base, stage, case):
        self.base, self.stage, self.case, self.world = base, stage, case, case.world
        self.counts = Counter()  # of what was compared
        self._cards = base.cam.attach_new_node("cards")

    def aim(self, pitch_deg, fov_deg):
        self.clear()
        bearing_deg = self.case.bearing_deg
        self.stage.place_camera(self.case.camera_m, bearing_deg, pitch_deg, fov_deg)
        self.base.camLens.set_near(1.0)
        self.size = np.array(self.base.win.get_size())
        self._half = np.tan(np.radians(fov_deg / 2)) * np.array([self.size[0] / self.size[1], 1])
        ahead = np.array(physics.direction(pitch_deg, bearing_deg))
        right = np.array(physics.direction(0, bearing_deg + 90))
        self._axes = np.array([right, np.cross(right, ahead), ahead])

    def ray(self, x, y):
        """Through a place on the screen, which is -1 to 1 each way."""
        ray = np.array([*self._half * (x, y), 1.0]) @ self._axes
        return ray / np.linalg.norm(ray)

    def pixels(self, picture, x, y, half):
        (left, low), (right, high) = (
            np.rint(self.size * (1 + np.array([x + side, -y + side])) / 2).astype(int)
            for side in (-half, half)
        )
        return picture[low:high, left:right]

    def card(self, x, y, half, ahead_m, brightness, fragment=PLAIN):
        maker = CardMaker("card")
        maker.set_frame(-1, 1, -1, 1)
        card = self._cards.attach_new_node(maker.generate())
        across_m, up_m = self._half * ahead_m
        card.set_pos(x * across_m, ahead_m, y * up_m)
        card.set_scale(half * across_m, 1, half * up_m)
        card.set_shader(Shader.make(Shader.SL_GLSL, VERTEX, fragment))
        card.set_shader_input("brightness", brightness)

    def roof(self):
        """One that is not drawn, and keeps drops and flakes away from the camera."""
        maker = CardMaker("roof")
        maker.set_frame(-200, 200, -200, 200)
        roof = self.base.render.attach_new_node(maker.generate())
        roof.set_pos_hpr(self.base.cam.get_pos(self.base.render) + Vec3(0, 0, 100), (0, -90, 0))
        roof.hide()
        self.stage.weather.add_roof(roof)
        return roof

    def clear(self):
        self._cards.get_children().detach()

    def close(self):
        self._cards.remove_node()

    def look(self):
        self.stage.converge()
        buffers = self.stage.weather.buffers()
        exposure = self.stage.weather.exposure
        return buffers | {"green": buffers["radiance"][..., 1] * exposure}

    def along(self, ray, t_m, world=None):
        """Samples along a straight ray, under which the earth curves away."""
        points_m = self.case.camera_m + ray * t_m[:, None]
        points_m[:, 2] += t_m**2 * (ray[:2] @ ray[:2]) / (2 * physics.EARTH_RADIUS_M)
        return (world or self.world).sample(points_m)


def falling_mm_h(here):
    return here.rain_mm_h + here.snow_mm_h + here.hail_mm_h


def steps_m(to_m, count):
    """The middles and lengths of steps that grow with distance."""
    ends_m = to_m * np.linspace(0, 1, count + 1) ** 2
    return (ends_m[1:] + ends_m[:-1]) / 2, np.diff(ends_m)


def depth_range(rig, x, to_m):
    """The least and the most optical depth that a board's picture may show."""
    t_m, step_m = steps_m(to_m, 400)
    least, most = [], []
    worlds = {rig.world, rig.case.trimmed}
    for dx, dy, world in product((-0.15, 0, 0.15), (-0.25, 0, 0.25), worlds):
        seen = rig.along(rig.ray(x + dx, dy), t_m, world)
        per_m = physics.KOSCHMIEDER / seen.visibility_m
        # From afar, rain that falls only in places is drawn in curtains.
        snow_share = seen.snow_mm_h / (falling_mm_h(seen) + 1e-9)
        wet_per_m = physics.precipitation_extinction_per_m(falling_mm_h(seen), snow_share)
        curtains = np.minimum(wet_per_m, per_m) * np.clip((t_m - 500) / 3500, 0, 1)
        curtains *= bool(rig.world.snapshot.shafts or rig.world.snapshot.widespread_rain)
        least.append((per_m - 0.8 * curtains) @ step_m)
        most.append((per_m + 1.5 * curtains) @ step_m)
    return min(least) / 1.15, max(most) * 1.15


def boards(rig):
    """Boards keep the contrast that the sampled visibility leaves them, and then vanish."""
    rig.aim(rig.case.pitch_deg, BOARD_FOV_DEG)
    t_m, step_m = steps_m(FARTHEST_BOARD_M, 3000)
    placed = []
    for x, wanted in zip((-0.6, -0.2, 0.2, 0.6), (*BOARD_DEPTHS, HIDDEN_DEPTH), strict=True):
        seen = rig.along(rig.ray(x, 0), t_m)
        depths = np.cumsum(physics.KOSCHMIEDER / seen.visibility_m * step_m)
        aloft = np.minimum.accumulate(seen.surface.above_ground_m > 5)
        distance_m = min(np.interp(wanted, depths, t_m), 0.9 * t_m[aloft].max(initial=0))
        if distance_m > 3 and all(abs(distance_m / other_m - 1) > 0.1 for _, other_m in placed):
            placed.append((x, distance_m))

    roof = rig.roof()  # or one near flake could hide a whole board in this narrow view
    frames = [rig.look()]
    for brightness in (0.0, WHITE):
        rig.clear()
        for x, distance_m in placed:
            rig.card(x, 0, 0.15, distance_m, brightness)
        frames.append(rig.look())
    rig.stage.weather.remove_roof(roof)
    roof.remove_node()
    for x, distance_m in placed:
        bare, black, white = (rig.pixels(frame["green"], x, 0, 0.08) for frame in frames)
        if rig.pixels(frames[0]["depth_m"], x, 0, 0.1).min() < 1.001 * distance_m:
            continue  # a tree or a hill is in the way
        least, most = depth_range(rig, x, distance_m)
        contrast = np.median(white - black) / WHITE
        rig.counts["boards"] += 1
        if not np.exp(-most) - 0.05 <= contrast <= np.exp(-least) + 0.05:
            yield (
                f"contrast: {contrast:.2f} at {distance_m:.0f} m, "
                f"for {np.exp(-most):.2f} to {np.exp(-least):.2f}"
            )
        if least > 5.0:
            rig.counts["hidden boards"] += 1
            shows = abs(np.median(black) / np.median(bare) - 1)
            if shows > 0.03:
                yield f"hiding: a black board shows by {shows:.2f} at {distance_m:.0f} m"


def open_sky(rig):
    """The cloud that is drawn overhead is the cloud that is sampled there."""
    rig.aim(55, WIDE_FOV_DEG)
    seen, errors = rig.look(), []
    t_m, step_m = steps_m(40_000, 2500)
    for x, y in ((x, y) for x in np.linspace(-0.8, 0.8, 5) for y in np.linspace(-0.8, 0.8, 4)):
        if np.isfinite(rig.pixels(seen["depth_m"], x, y, 0.05)).any():
            continue
        rays = (rig.ray(x + dx, y + dy) for dx, dy in ((0, 0), (0.02, 0.02), (-0.02, -0.02)))
        depths = [CLOUD_PER_M * rig.along(ray, t_m).cloud_density @ step_m for ray in rays]
        drawn = rig.pixels(seen["cloud_opacity"], x, y, 0.02).mean()
        errors.append(drawn - np.mean(1 - np.exp(-np.array(depths))))
    rig.counts["sky rays"] += len(errors)
    if len(errors) > 10 and (abs(np.mean(errors)) > 0.1 or np.abs(errors).mean() > 0.15):
        yield f"opacity: off by {np.mean(errors):+.2f}, and {np.abs(errors).mean():.2f} a ray"
    about_m = rig.case.camera_m + 3000 * np.array([(1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0)])
    if rig.world.sample(about_m).cloud_cover.min() > 0.999:  # and not just under a storm's flank
        rig.counts["closed skies"] += 1
        holes = (seen["cloud_opacity"][np.isinf(seen["depth_m"])] < 0.02).mean()
        if holes > 0.02 and not rig.world.snapshot.clouds.decks:
            yield f"cover: {holes:.2f} of a closed sky is open"


def cover(rig):
    """The cover is the share of the land that has cloud over it, and the site's is the State's."""
    world = rig.world
    state, site_m = world.snapshot.site, world.terrain.site_elevation_m
    sampled = world.sample((0, 0, site_m + 1)).cloud_cover
    if abs(sampled - state.cloud_cover) > 0.03:
        yield f"cover: {sampled:.2f} is sampled at the site, and State has {state.cloud_cover:.2f}"
    points_m = np.random.default_rng(0).uniform(-90_000, 90_000, (1500, 3))
    points_m[:, 2] = world.terrain.height_m(*points_m.T[:2]) + 2
    cloudy = (world.snapshot.clouds.sun_column(points_m, (0, 0, 1)) > 0.02).mean()
    sampled = world.sample(points_m).cloud_cover.mean()
    rig.counts["covers"] += 1
    if abs(cloudy - sampled) > (0.02 if sampled > 0.999 else 0.12):
        yield f"cover: {sampled:.2f} is sampled, and {cloudy:.2f} of the land is under cloud"


def inside(rig):
    """Whatever cloud stands over a place is met by one who climbs from there."""
    world, heights_m = rig.world, np.arange(0.0, 20_000.0, 10.0)
    points_m = rig.case.camera_m + np.random.default_rng(2).uniform(-3000, 3000, (48, 3)) * (
        1,
        1,
        0,
    )
    over = world.snapshot.clouds.sun_column(points_m, (0, 0, 1))
    climbs_m = points_m[:, None] + heights_m[:, None] * (0, 0, 1)
    density = world.sample(climbs_m.reshape(-1, 3)).cloud_density.reshape(48, -1)
    met = CLOUD_PER_M * 10.0 * density.sum(axis=1)
    if abs(error := np.mean(np.exp(-met) - np.exp(-over))) > 0.1:
        yield f"inside: the opacity that is met on a climb is off by {-error:+.2f}"


def sunlight(rig):
    """A game's surfaces are lit where the sun is sampled, and shaded where it is not."""
    if rig.world.sample(rig.case.camera_m).sun_elevation_deg < 12:
        return
    rig.aim(80, WIDE_FOV_DEG)
    rig.card(0, 0, 1, 1.1, WHITE, SUNLIT)
    beam = rig.look()["green"] / WHITE
    places = np.array(
        [(x, y) for x in np.linspace(-0.9, 0.9, 20) for y in np.linspace(-0.9, 0.9, 20)]
    )
    drawn = np.array([np.median(rig.pixels(beam, x, y, 0.01)) for x, y in places])
    here = rig.world.sample(rig.case.camera_m + np.pad(4000 * places, ((0, 0), (0, 1))))
    aloft = here.surface.above_ground_m > 0
    lit, shaded = aloft & (here.sunlight > 0.9), aloft & (here.sunlight < 1e-4)
    rig.counts["lit or shaded points"] += int(lit.sum() + shaded.sum())
    wrong = (drawn[lit] < 0.5).sum() + (drawn[shaded] > 0.25).sum()
    if wrong > 0.08 * len(places):
        yield (
            f"sunlight: {(drawn[lit] < 0.5).sum()} of {lit.sum()} lit points are drawn in shadow, "
            f"and {(drawn[shaded] > 0.25).sum()} of {shaded.sum()} shaded ones in the sun"
        )


def drawn_drops(rig):
    """The share of a bright wall that drops hide."""
    rig.aim(45, WIDE_FOV_DEG)
    rig.card(0, 0, 1, 12, WHITE)
    seen = rig.look()
    wall = rig.pixels(seen["green"], 0, 0, 0.9)
    if rig.pixels(seen["depth_m"], 0, 0, 0.9).min() < 11:
        return None
    about = np.median([np.roll(wall, shift, axis=1) for shift in (-4, -2, 2, 4, 0)], axis=0)
    hidden = 1 - wall / np.maximum(about, wall)
    return float(np.where(hidden > 0.03, hidden, 0)[:, 4:-4].mean())


def drops(rig, usual):
    """Drops fall, and the event comes, where rain is sampled. `usual` is what 10 mm/h hides."""
    here, hidden = rig.world.sample(rig.case.camera_m), drawn_drops(rig)
    rate_mm_h = falling_mm_h(here)
    if hidden is not None:
        rig.counts["wet cameras" if rate_mm_h else "dry cameras"] += 1
        expected = usual * np.sqrt(min(rate_mm_h, 40) / 10)
        is_liquid = here.rain_mm_h == rate_mm_h
        if hidden > (3 * expected if is_liquid else 1) + 0.02 * usual:
            yield f"drops: {hidden / usual:.2f} of those of 10 mm/h, in {rate_mm_h:.2f} mm/h"
        if rate_mm_h > 0.5 and hidden < expected / (3 if is_liquid else 10):
            yield f"drops: only {hidden / usual:.2f} of those of 10 mm/h, in {rate_mm_h:.2f} mm/h"

    listener, heard = DirectObject(), []
    listener.accept("acron-rain-start", heard.append, [True])
    rig.stage.draw()
    listener.ignore_all()
    if bool(heard) != (here.rain_mm_h > 0.1) and abs(here.rain_mm_h - 0.1) > 0.01:
        yield f"event: rain-start is {bool(heard)} in {here.rain_mm_h:.2f} mm/h"


def rain_has_cloud(rig):
    """Nothing falls out of a sunlit sky, and slopes in a raining deck are rained on."""
    world, keys = rig.world, rig.case.keys
    if "effect_volumes" in keys:
        return
    points_m = np.random.default_rng(1).uniform(-25_000, 25_000, (800, 3))
    points_m[:, 2] = world.terrain.height_m(*points_m.T[:2])
    ground = world.snapshot.ground(*points_m.T[:2])
    falling = falling_mm_h(world.sample(points_m))
    if "BLSN" not in str(keys) and not np.allclose(falling, ground.rain_mm_h, atol=0.02, rtol=0.01):
        yield f"ground: {abs(falling - ground.rain_mm_h).max():.2f} mm/h from the sample there"
    bare = world.snapshot.clouds.sun_column(points_m, (0, 0, 1)) < 0.02
    if (bare & (ground.rain_mm_h > 0.3)).mean() > 0.01:
        yield f"ground: {(bare & (ground.rain_mm_h > 0.3)).sum()} places have rain and no cloud"


def run(base, case, quality, check):
    with DemoScene(base, case.world, quality) as stage:
        stage.weather.flashes = False
        rig = Rig(base, stage, case)
        try:
            return check(rig), rig.counts
        finally:
            rig.close()


def usual_drops(base, quality):
    world = begun({"terrain.kind": "flat"}, 10)
    usual = run(base, Case({}, 10, world, world, (0, 0, 25), 0, 0), quality, drawn_drops)[0]
    assert usual > 1e-4
    return usual


def disagreements(base, case, quality, usual):
    """Those of all the checks, and a count of what they compared."""

    def check(rig):
        checks = boards, open_sky, cover, inside, sunlight, rain_has_cloud
        return [*(found for one in checks for found in one(rig)), *drops(rig, usual)]

    return run(base, case, quality, check)


def main(seeds, quality):
    from acron.viewer.display import open_headless

    base, counts, failed = open_headless((256, 144)), Counter(), 0
    usual = usual_drops(base, quality)
    for seed in seeds:
        case = random_case(seed)
        found, compared = disagreements(base, case, quality, usual)
        counts, failed = counts + compared, failed + bool(found)
        print(seed, *([*found, case] if found else ["agrees"]), sep="\n    " if found else " ")
    print(f"{failed} of {len(seeds)} disagree; compared {dict(counts)}")
    return bool(failed)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    sys.exit(main(range(first, first + count), (*sys.argv[3:], "medium")[0]))
