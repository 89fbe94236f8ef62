"""Thermals as a pilot meets them: through `sample`, and under the cloud that is drawn."""

import io

import numpy as np
import pytest
from PIL import Image

from acron.core.errors import InputError
from acron.terrain import LandCover
from acron.viewer.glider import Glider
from acron.world import Scenario, World, load_scenario, load_world

TOWN_M = (0.0, 0.0)
LAKE_M = (-620.0, 1800.0)


def soaring(**overrides):
    return World(load_scenario("soaring", overrides))


def plain(land=(), site=(), **convection):
    """Level grass under a west wind of 9 m/s aloft, with the clock on the sun's time."""
    site = {"start_hour_local": 14, "utc_offset_h": -6, "wind_mps": 5, "wind_from_deg": 250} | dict(
        site
    )
    terrain = {"kind": "flat"} | dict(land)
    return World(Scenario(site=site, terrain=terrain, convection=convection))


def cumuli(world, reach_m=30_000, x_m=0.0, y_m=0.0):
    return world.snapshot.clouds.cumuli(x_m, y_m, reach_m)


def grid(reach_m, step_m, z_m, x_m=0.0, y_m=0.0):
    east_m, north_m = np.meshgrid(*[np.arange(-reach_m, reach_m, step_m)] * 2)
    return np.column_stack([x_m + east_m.ravel(), y_m + north_m.ravel(), 0 * east_m.ravel() + z_m])


def lift_mps(world, points_m):
    return world.sample(points_m).wind_mps[..., 2]


def lone_thermal(world, youngest, oldest):
    """A strong one of such an age, with no other in reach."""
    everyone = world.snapshot.thermals(0, 0, 60_000)
    places_m = np.array([one[:2] for one in everyone])
    return next(
        one
        for one in everyone
        if one.lift_mps > 1.5 and youngest < one.age < oldest
        if np.sort(np.hypot(*(places_m - one[:2]).T))[1] > 3000
    )


def test_the_day_runs_from_no_lift_to_most_cloud_at_noon_and_most_lift_in_the_afternoon():
    world, clouds, peaks_mps, means_mps = soaring(**{"site.start_hour_local": 3}), {}, {}, {}
    for hour in (3, 7, 10, 12, 14, 15.5, 17.5, 19, 22):
        world.step_to(hour)
        clouds[hour] = len(cumuli(world, 65_000))
        lifts_mps = [one.lift_mps for one in world.snapshot.thermals(0, 0, 65_000)]
        peaks_mps[hour] = max(lifts_mps, default=0.0)
        means_mps[hour] = np.mean(lifts_mps or 0.0)
    assert 0 < means_mps[10] < 0.4
    assert means_mps[15.5] == pytest.approx(1.5, abs=0.07)
    assert [means_mps[hour] for hour in (12, 17.5, 19)] == pytest.approx([1, 1.5, 1], rel=0.15)
    assert clouds[3] == clouds[22] == peaks_mps[7] == 0
    assert max(clouds, key=clouds.get) == 12
    assert max(peaks_mps, key=peaks_mps.get) == 15.5
    documented_mps = {12: 2.0, 15.5: 3.0, 17.5: 2.5}
    assert {hour: peaks_mps[hour] for hour in documented_mps} == pytest.approx(
        documented_mps, abs=0.35
    )
    assert 0 < clouds[19] < clouds[12] / 4 and peaks_mps[19] > 1


def test_the_number_of_thermals_goes_as_the_covers_chance():
    def count(cover):
        picture = io.BytesIO()
        Image.new("L", (2, 2)).save(picture, "PNG")
        land = {"cover_map": picture.getvalue(), "width_m": 9000, "legend": {"0": cover}}
        rows = cumuli(plain(land, {"start_hour_local": 15}, strength=1), 60_000)
        return len(rows), rows[:, 2]

    (town, radii_m), (wood, _), (water, _) = map(count, ("town", "wood", "water"))
    # 4000 tries in a 40 km square, under a sun that was 52 degrees high; a cloud lasts 1.09 lives,
    # and begins to show at 0.85 of the strength that it needs.
    assert town == pytest.approx(9 * 4000 * 0.35 * np.sin(np.radians(52)) * 1.09 / 0.85, rel=0.05)
    assert wood / town == pytest.approx(0.1 / 0.35, rel=0.15)
    assert water / town < 0.04
    assert (radii_m < 500).sum() > 4 * (radii_m > 900).sum() > 0


def test_a_town_feeds_a_street_downwind_with_the_strongest_lift():
    world = plain(
        {"patches": [{"cover": "town", "position_m": TOWN_M, "radius_m": 900}]}, strength=0.5
    )
    areas_m2, strongest = np.zeros(3), []
    for _ in range(8):
        world.step(1200)
        x_m, y_m, radius_m, *_ = cumuli(world).T
        for index, (east_m, north_m) in enumerate(((6000, 0), (-6000, 0), (6000, 5000))):
            within = (abs(x_m - east_m) < 5000) & (abs(y_m - north_m) < 1000)
            areas_m2[index] += (radius_m[within] ** 2).sum()
        strongest.append(max(world.snapshot.thermals(0, 0, 30_000), key=lambda one: one.lift_mps))
    assert areas_m2[0] > 6 * areas_m2[1:].max()
    best = max(strongest, key=lambda one: one.lift_mps)
    assert best.x_m > 0 and abs(best.y_m) < 1000


def test_clouds_die_soon_after_they_reach_the_water():
    world = plain(
        {"patches": [{"cover": "water", "position_m": (0, 0), "radius_m": 15_000}]}, strength=1
    )
    offshore = ashore = 0
    for _ in range(6):
        world.step(900)
        x_m, y_m, *_ = cumuli(world).T
        offshore += ((abs(x_m + 6000) < 3000) & (abs(y_m) < 5000)).sum()
        ashore += ((abs(x_m + 24_000) < 3000) & (abs(y_m) < 5000)).sum()
    assert offshore < ashore / 8


def test_a_thermal_has_a_core_a_ring_of_sink_a_waist_and_a_cloud_on_top():
    world = plain(strength=0.2)
    thermal = lone_thermal(world, 0.35, 0.6)
    out_m = np.arange(0.0, 1500, 5)

    def across(z_m):
        return world.sample(
            np.column_stack([thermal.x_m + out_m, 0 * out_m + thermal.y_m, 0 * out_m + z_m])
        )

    middle = across(0.5 * thermal.base_m)
    up_mps = middle.wind_mps[:, 2]
    assert up_mps[0] == pytest.approx(thermal.lift_mps)
    assert up_mps.min() == pytest.approx(-thermal.lift_mps / 2, rel=0.02)
    assert up_mps[-1] == 0
    assert middle.turbulence.argmax() > up_mps.argmin()
    waist_m, top_m = (out_m[across(u * thermal.base_m).wind_mps[:, 2].argmin()] for u in (0.4, 1))
    assert waist_m < 0.88 * top_m
    heights_m = np.array([0, 100, 200, 1.05 * thermal.base_m, 1.1 * thermal.base_m])
    column_mps = lift_mps(world, [(*thermal[:2], z_m) for z_m in heights_m])
    assert column_mps / thermal.lift_mps == pytest.approx([0, 0.5, 1, 0.5, 0], abs=1e-6)
    assert world.sample((*thermal[:2], thermal.base_m + 250)).cloud_density > 0.3


def test_lift_climbs_from_the_ground_and_the_sink_outlasts_it():
    world = plain(strength=0.2)
    young = lone_thermal(world, 0.0, 0.09)
    history = []
    for step in range(60):
        x_m = young.x_m + 9.0 * 30 * step
        low, high = (
            [(x_m + out_m, young.y_m, z_m) for out_m in range(0, 1000, 20)] for z_m in (200, 1400)
        )
        lifts_mps = lift_mps(world, low + high)
        history.append((lifts_mps[0], lifts_mps[50], -lifts_mps[:50].min()))
        world.step(30)
    alive = [np.flatnonzero(part > 0.5 * part[:40].max()) for part in np.transpose(history)]
    (low_from, low_to), (high_from, high_to), (sink_from, sink_to) = (at[[0, -1]] for at in alive)
    assert low_from < high_from <= sink_from and low_to < high_to <= sink_to
    assert 30 * (high_to - high_from) == pytest.approx(0.9 * 1800 * (0.2 / 0.35) ** 0.5, abs=60)


def test_a_rough_day_has_narrow_strong_turbulent_thermals_and_a_blue_one_no_cloud():
    points_m = grid(10_000, 120, 900)
    calm, rough = (plain(roughness=share).sample(points_m) for share in (0, 1))
    assert rough.wind_mps[:, 2].max() == pytest.approx(2 * calm.wind_mps[:, 2].max(), rel=0.05)
    assert (rough.wind_mps[:, 2] > 0).sum() < 0.4 * (calm.wind_mps[:, 2] > 0).sum()
    assert rough.turbulence.max() > 0.25 > 5 * calm.turbulence.max()

    blue, dead = plain(blue_share=1), plain(thermals=False)
    assert len(cumuli(blue)) == 0
    assert np.array_equal(lift_mps(blue, points_m), lift_mps(plain(), points_m))
    assert len(cumuli(dead)) > 500 and not lift_mps(dead, points_m).any()


def circled(world, place_m, z_m, seconds):
    glider = Glider(world, (place_m[0] - 90, place_m[1], z_m), 0)
    for _ in range(4 * seconds):
        glider.advance(0.25, 35, 24)
        world.step(0.25)
    return glider.position_m[2] - z_m


def test_a_glider_climbs_under_a_drawn_cumulus_and_sinks_over_the_lake():
    world = soaring()
    assert world.terrain.land_cover(*LAKE_M) == LandCover.WATER
    assert circled(world, (LAKE_M[0] - 300, LAKE_M[1]), 900, 60) < -35
    # As a pilot would, pick the cloud that towers most: a dying one slumps.
    x_m, y_m, *_ = max(cumuli(world, 12_000), key=lambda row: row[3])
    assert world.sample((x_m, y_m, world.snapshot.clouds.deck.base_m + 300)).cloud_density > 0.3
    assert circled(world, (x_m, y_m), 900, 60) > 45


def test_any_route_and_any_batch_give_the_same_lift(tmp_path):
    direct, winding = soaring(), soaring()
    for world in (direct, winding):
        world.set_wind(9, 180, over_s=300)
    direct.step(1000)
    for count in range(40):
        winding.step(25)
        winding.sample((count * 5e4, 0, 900))
    winding.save(tmp_path / "world")
    near_m = grid(4000, 400, 1000)
    points_m = np.vstack([near_m, np.add(near_m, (4e6, -3e6, 0))])
    expected_mps = np.concatenate([lift_mps(direct, half) for half in np.split(points_m, 2)])
    assert all(half.max() > 0.5 for half in np.split(expected_mps, 2))
    for world in (winding, load_world(tmp_path / "world")):
        assert lift_mps(world, points_m) == pytest.approx(expected_mps, abs=1e-6)
    assert lift_mps(winding, points_m[expected_mps.argmax()]) == pytest.approx(expected_mps.max())


@pytest.mark.parametrize(
    "command",
    [
        lambda world: None,
        lambda world: world.set_wind(12, 40, over_s=10),
        lambda world: world.blend_to("overcast", 3000),
        lambda world: world.set_time(14.7),
    ],
    ids=["steady", "wind", "blend", "clock"],
)
def test_clouds_drift_with_the_deck_and_never_jump(command):
    world = soaring()
    command(world)
    last = None
    for _ in range(300):
        world.step(2)
        offset_m = world.snapshot.clouds.deck.offset_m
        rows = cumuli(world, 8000, *offset_m)
        now = {look: (x_m - offset_m[0], y_m - offset_m[1], r_m) for x_m, y_m, r_m, _, look in rows}
        assert now
        for look in now.keys() | last.keys() if last else ():
            x_m, y_m, _ = now.get(look) or last[look]
            before, after = (one.get(look, (x_m, y_m, 0.0)) for one in (last, now))
            assert np.abs(np.subtract(before, after)).max() < 40
        last = now


def test_thermals_need_sunshine_on_the_ground():
    assert len(cumuli(plain(site={"clouds": "overcast"}))) == 0
    winter = plain(site={"month": 12}).snapshot.thermals(0, 0, 30_000)
    assert max(one.lift_mps for one in winter) < 1.0
    world = plain()
    world.set_time(23)
    world.step(0)
    assert len(cumuli(world)) == 0


def test_the_tiles_say_where_thermals_are_and_each_place_has_its_own_sun():
    def under(tile):
        airmass = {"mode": "repeat", "tile": tile}
        site = {"start_hour_local": 13, "utc_offset_h": -6}
        return World(Scenario(site=site, airmass=airmass, convection={}))

    cold = under("cold_sector")
    assert len(cumuli(cold)) > 500
    assert len(cumuli(under("low_core"))) == 0
    assert lift_mps(cold, grid(8000, 300, 900)).max() > 1
    assert len(cumuli(cold, x_m=9.5e6)) == 0


def test_the_ridge_lifts_to_windward_and_waves_stand_in_its_lee():
    world = World(load_scenario("barrier"))
    windward, lee = (
        lift_mps(world, (x_m, -1900, world.terrain.height_m(x_m, -1900) + 80))
        for x_m in (-6700, -8500)
    )
    assert windward > 1 and lee < -1
    assert lift_mps(world, grid(6000, 300, 3000, -14_000)).max() > 1.5
    assert not lift_mps(World(load_scenario("fair")), grid(8000, 500, 600)).any()


@pytest.mark.parametrize("table", [{"strength": 3}, {"roughnes": 1}, {"blue_share": float("nan")}])
def test_a_bad_table_is_refused(table):
    with pytest.raises(InputError, match=f"convection.{next(iter(table))}"):
        Scenario(convection=table)
