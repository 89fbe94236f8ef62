"""The tiles' documented statistics, measured on the whole lattice."""

import numpy as np
import pytest

from acron.core.settings import SettingsError
from acron.regional import AirmassSettings, Tile
from acron.regional.airmass.synoptic import synoptic_field
from acron.regional.airmass.tiles import CHAIN, FRONTS, KINDS, WARM_FRONT, bundled_tile
from acron.regional.airmass.tiling import LatticeMotion, tiling
from acron.regional.column_state import AT
from acron.site import Settings

CODE = {kind: code for code, kind in enumerate(KINDS)}


def tiles_of(wind_mps=6.0, **keys):
    return tiling(
        AirmassSettings(**keys),
        Settings(),
        0.0,
        LatticeMotion(
            heading=1 + 0j, speed_mps=10.0, wind_mps=wind_mps + 0j, low_mps=wind_mps + 0j
        ),
    )


def steps(field):
    return np.stack([field - np.roll(field, 1, axis) for axis in (0, 1)])


def test_there_are_fifteen_kinds_with_several_skies_each():
    assert len(KINDS) == 15
    for kind in KINDS:
        names = [sky.name for sky in bundled_tile(kind).skies]
        assert len(set(names)) == len(names) >= 3, kind


@pytest.mark.parametrize("seed", [0, 42, 2**63])
def test_four_neighbours_in_five_are_alike_and_none_is_over_2_hpa_off(seed):
    pressure_hpa, kind = synoptic_field(seed, 1.0)
    assert (steps(kind) == 0).mean() == pytest.approx(0.8, abs=0.04)
    assert np.abs(steps(pressure_hpa)).max() <= 2.0
    for name in KINDS[:-2]:
        least_hpa, most_hpa = bundled_tile(name).pressure_hpa
        own_hpa = pressure_hpa[kind == CODE[name]]
        assert least_hpa <= own_hpa.min() <= own_hpa.max() <= most_hpa, name
    in_chain = (kind < len(CHAIN)) & (np.roll(kind, 1, 0) < len(CHAIN))
    assert np.abs(steps(kind)[0][in_chain]).max() == 1  # no class is skipped


def test_fronts_come_in_their_order_and_run_across_the_wind():
    _, kind = synoptic_field(42, 1.0)
    order = ["cold_sector", *WARM_FRONT, "warm_sector"]
    for before, name, after in [
        *zip(order, order[1:], order[2:], strict=False),
        ("warm_sector", "cold_front", "cold_sector"),
    ]:
        here = kind == CODE[name]
        assert (np.roll(kind, 1, 0)[here] == CODE[before]).all()
        assert (np.roll(kind, -1, 0)[here] == CODE[after]).all()
        assert np.roll(here, 1, 1)[here].mean() == pytest.approx(0.85, abs=0.03)


@pytest.mark.parametrize("scale_km", [200, 400, 800])
def test_the_airmass_scale_is_the_way_across_a_highs_core(scale_km):
    fields = [synoptic_field(seed, scale_km / 200) for seed in range(3)]
    core = np.stack([kind == CODE["high_core"] for _, kind in fields])
    crossing_km = 40 * core.sum() / (core & ~np.roll(core, 1, 1)).sum()
    assert crossing_km == pytest.approx(scale_km, rel=0.25)
    assert max(np.abs(steps(pressure_hpa)).max() for pressure_hpa, _ in fields) <= 2.0


def test_repeated_tiles_keep_to_their_ranges_and_differ():
    tiles = tiles_of(mode="repeat", tile="high_core", wind_mps=12.0)
    values = tiles.map.random_values
    air_c, spread_c = values[..., AT.air_c], values[..., AT.air_c] - values[..., AT.dew_point_c]
    assert (air_c.min(), air_c.max()) == pytest.approx((20, 30), abs=0.1)
    assert (spread_c.min(), spread_c.max()) == pytest.approx((14, 22), abs=0.1)
    assert values[..., AT.base_m] == pytest.approx(122 * spread_c, abs=0.1)
    assert np.abs(steps(values[..., AT.pressure_hpa])).max() <= 2.0
    names = np.array([sky.name for sky in tiles.skies])[tiles.map.sky]
    assert (names == "clear").mean() == pytest.approx(0.25, abs=0.02)

    wind_mps = 12.0 + values[..., AT.wind_east_mps] + 1j * values[..., AT.wind_north_mps]
    assert 0.9 < np.abs(steps(np.abs(wind_mps))).max() <= 1.001
    assert 9 < np.abs(steps(np.angle(wind_mps, deg=True))).max() <= 10.001


def test_a_larger_pattern_scale_keeps_a_sky_for_longer():
    kept = [
        (steps(tiles_of(mode="repeat", tile="high", pattern_scale_m=size_m).map.sky) == 0).mean()
        for size_m in (40_000, 400_000)
    ]
    assert kept == pytest.approx([1 / 5, 0.9 + 0.1 / 5], abs=0.02)  # it has five even skies


@pytest.mark.parametrize("kind", ["low_core", "high_core", *FRONTS[::4]])
def test_the_site_starts_in_the_tile_that_was_asked_for(kind):
    assert tiles_of(tile=kind).kind_at(36_000.0, 0.0, 0.0) == kind


def test_a_single_tile_is_40_km_square_and_moves():
    tiles = tiles_of(mode="single", tile="tropical")
    at = [tiles.kind_at(36_000.0, x_m, 0.0) for x_m in (-20_500, -19_500, 19_500, 20_500)]
    assert at == [None, "tropical", "tropical", None]
    assert [tiles.kind_at(36_000.0, 0.0, y_m) for y_m in (19_500, 20_500)] == ["tropical", None]
    assert tiles.kind_at(46_000.0, 100_000.0, 0.0) == "tropical"


def test_a_tile_of_ones_own_takes_the_rest_from_its_like():
    tile = Tile(name="mine", like="low", air_c=-5).filled
    assert (tile.air_c, tile.skies) == ((-5, -5), bundled_tile("low").skies)
    assert Tile(name="high", spread_c=[1, 2]).filled.pressure_hpa == (1019, 1025)


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"tile": "hihg"}, "did you mean high"),
        ({"tile": "cold_front", "mode": "repeat"}, "a front does not repeat"),
        ({"tile": "tropical"}, "no other kind leads"),
        ({"sky": "congest"}, "did you mean congestus"),
        ({"speed_mps": float("nan")}, "speed_mps"),
        ({"airmass_scale_m": 1000}, "airmass_scale_m"),
        ({"tiles": [{"name": "a"}, {"name": "a"}]}, "two are named a"),
        ({"tiles": [{"name": "a", "like": "b"}]}, "tiles.0.like"),
        ({"tiles": [{"name": "a", "air_c": [9, 1]}]}, "least value first"),
        ({"tiles": [{"name": "a", "skies": [{"cover": [0, 2]}]}]}, "tiles.0.skies.0.cover.1"),
        ({"tiles": [{"name": "a", "skies": []}]}, "tiles.0.skies"),
    ],
)
def test_mistakes(keys, why):
    with pytest.raises(SettingsError, match=why):
        AirmassSettings(**keys)
