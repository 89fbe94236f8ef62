"""A sky with more voxel clouds than the near ones."""

from types import SimpleNamespace

import numpy as np
import pytest

import acron
from acron.atmosphere import Clouds, CloudVolume, Hero
from acron.atmosphere.atlas import MAX_LAYERS
from acron.render.clouds.hero_atlas import fitted, lay_out, packed
from acron.render.clouds.hero_lod import DISTANT_HEROES, NEAR_HEROES, drawn_clouds, shadow_shares
from acron.render.frame_data import FrameDataBuilder

ORIGIN = (0.0, 0.0, 0.0)


def ball(*resolution):
    volume = CloudVolume((4000, 4000, 4000), *resolution)
    volume.add_sphere((1800, 2100, 2000), 1200)
    volume.voxelize()
    return volume.freeze()


@pytest.mark.parametrize("seed", range(5))
def test_no_volume_overwrites_another_in_the_atlas(seed):
    sizes = np.random.default_rng(seed).integers(2, [[40]] * 4 + [[25]] * 12, (16, 3))
    volumes = [np.full((*size, 1), index + 1, np.uint8) for index, size in enumerate(sizes)]
    layout = lay_out([SimpleNamespace(profile=volume[..., 0]) for volume in volumes], near=4)
    atlas = packed(volumes, layout, np.zeros((1, 1, 1, 1), np.uint8))
    assert np.bincount(atlas.ravel())[1:].tolist() == sizes.prod(axis=1).tolist()
    assert [corner[1:] for corner in layout.corners[:4]] == [(0, 0)] * 4


@pytest.mark.parametrize("sides", [[(8, 8, 512)] * 6, [(512, 512, 2), *[(8, 8, 512)] * 2]])
def test_an_atlas_is_no_deeper_or_larger_than_the_limits_of_one_texture(sides):
    layout = lay_out(fitted([ball(*resolution) for resolution in sides], near=4), near=4)
    assert len(layout.corners) == len(sides)
    assert layout.size[0] <= MAX_LAYERS
    assert np.prod(layout.size) <= 512**3


def test_a_coarse_shape_is_the_same_ball_even_with_an_odd_side():
    shape = fitted([ball(101, 96, 90)], near=0)[0]
    assert shape.profile.shape == (45, 48, 51)
    centres_m = (np.indices(shape.profile.shape)[::-1].T + 0.5) * shape.voxel_size_m
    true_m = np.linalg.norm(centres_m - (1800, 2100, 2000), axis=-1).T - 1200
    assert np.abs(shape.distance_m - true_m)[np.abs(true_m) < 300].max() < 25


def test_nothing_pops_as_ranks_change_along_a_line_of_clouds():
    shape = ball(8, 8, 8)
    line = [Hero(shape, (5000.0 * index, 3000.0, 0.0), source=index) for index in range(30)]
    clouds, rows = Clouds(heroes=tuple(line)), []
    for x_m in np.arange(60_000.0, 70_000.0, 10.0):
        drawn, row = drawn_clouds(clouds, (x_m, 0.0, 0.0)).heroes, np.zeros((2, len(line)))
        row[0, [hero.source for hero in drawn]] = [hero.strength for hero in drawn]
        row[1, [hero.source for hero in drawn[:NEAR_HEROES]]] = shadow_shares(drawn, (x_m, 0, 0))
        rows.append(row)
    assert np.ptp(rows, axis=0).max(axis=1) == pytest.approx([1, 1])
    assert np.abs(np.diff(rows, axis=0)).max() < 0.05
    assert np.count_nonzero(rows[7][0]) == NEAR_HEROES + DISTANT_HEROES


def test_a_cluster_seen_from_afar_does_not_fade_as_a_whole():
    shape = ball(8, 8, 8)
    heroes = [Hero(shape, (100.0 * index, 0.0, 0.0), source=index) for index in range(20)]
    drawn = drawn_clouds(Clouds(heroes=tuple(heroes)), (-60_000.0, 0.0, 0.0)).heroes
    assert [hero.strength for hero in drawn[:14]] == [1.0] * 14
    assert shadow_shares(drawn, (-60_000.0, 0.0, 0.0))[:2] == [1.0, 1.0]


def test_a_hero_that_forms_close_by_takes_over_a_shadow_slowly():
    shape, shadows = ball(8, 8, 8), []
    old = [Hero(shape, (9000.0 * index, 0.0, 0.0), source=index) for index in range(1, 5)]
    for strength in np.linspace(0.0, 0.3, 3000):
        new = Hero(shape, (3000.0, 0.0, 0.0), strength, strength)
        drawn = drawn_clouds(Clouds(heroes=(*old, new)), ORIGIN).heroes
        shares = zip(drawn, shadow_shares(drawn, ORIGIN), strict=False)
        shadows.append(sum(share for hero, share in shares if hero.source == 4))
    assert (shadows[0], shadows[-1]) == (1, 0)
    assert np.abs(np.diff(shadows)).max() < 0.1


def test_a_wide_cloud_overhead_keeps_its_shadow():
    shape = ball(8, 8, 8)
    wide = Hero(shape, (-1000.0, -1000.0, 1000.0), scale=20.0, source="wide")
    small = [Hero(shape, (20_000.0, 2000.0 * index, 0.0), source=index) for index in range(5)]
    assert drawn_clouds(Clouds(heroes=(*small, wide)), ORIGIN).heroes[0] is wide


def test_passing_between_near_storms_remakes_no_atlas():
    world = acron.World(acron.load_scenario("squall", {"terrain.kind": "flat"}))
    builder = FrameDataBuilder(world, ORIGIN)
    before = builder.shadows
    builder.update_data((-28_500.0, 50_000.0, 0.0))
    builder.update_shadows()
    assert builder.shadows.light_atlas is before.light_atlas
