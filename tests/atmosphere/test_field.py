import numpy as np
import pytest

from acron.atmosphere import Clouds, CloudVolume, Deck, Hero, Sheet, WeatherField
from acron.atmosphere.density import EXTINCTION_PER_M, eroded, expected_density, profile_for
from acron.atmosphere.layers.low_deck import LAYER_TILE_M
from acron.atmosphere.layers.sheets import GENERA
from acron.atmosphere.noise import cloud_noise
from acron.core.errors import InputError
from acron.core.random import splitmix64, uniforms

UP = (0, 0, 1)


def scattered(count, size_m, low_m=(0, 0, 0)):
    return uniforms(1, "test", count, 3) * size_m + low_m


def test_splitmix64_gives_the_published_sequence():
    outputs = [int(splitmix64(np.uint64(1234567), index)) for index in range(3)]
    assert outputs == [6457827717110365317, 3203168211198807973, 9817491932198370423]


@pytest.mark.parametrize("profile", [0.05, 0.3, 0.7, 1.0])
def test_expected_density_is_the_mean_over_the_real_noise(profile):
    mean = np.mean(
        [eroded(profile, noise / 255) for noise in cloud_noise()[::7, ::5, ::3, 0].ravel()]
    )
    assert expected_density(profile) == pytest.approx(mean, abs=0.01)
    assert profile_for(expected_density(profile)) == pytest.approx(profile)


@pytest.mark.parametrize("streets_deg", [None, 70.0])
@pytest.mark.parametrize("cover", [0.0, 0.1, 0.5, 0.8, 1.0])
def test_deck_hides_its_cover(cover, streets_deg):
    clouds = Clouds(3, deck=Deck(cover, streets_deg=streets_deg))
    depths = clouds.sun_column(scattered(4000, (LAYER_TILE_M, LAYER_TILE_M, 0)), UP)
    assert (1 - np.exp(-depths)).mean() == pytest.approx(cover, abs=0.05 if cover else 0)


def test_deck_drifts_with_its_offset_and_stays_between_base_and_top():
    points_m = scattered(20_000, (20_000, 20_000, 4000))
    still = Clouds(deck=Deck(0.5, 1000, 1200)).density_at(points_m)
    moved = Clouds(deck=Deck(0.5, 1000, 1200, offset_m=(5e6, -321.0)))
    assert moved.density_at(points_m + np.array([5e6, -321, 0])) == pytest.approx(still, abs=1e-6)
    assert 1000 < points_m[still > 0, 2].min() < points_m[still > 0, 2].max() < 2400


def test_a_slight_change_of_cover_changes_the_cloud_slightly():
    points_m = scattered(5000, (30_000, 30_000, 1500), (0, 0, 1400))
    means = [Clouds(deck=Deck(c)).density_at(points_m).mean() for c in np.linspace(0, 1, 101)]
    assert np.abs(np.diff(means)).max() < 0.04
    assert means[0] == 0 and means[-1] > 0.2


def test_sun_column_is_the_integral_of_extinction():
    clouds, toward = Clouds(deck=Deck(1.0, stratiform=1.0)), np.array([0.6, 0.0, 0.8])
    along = clouds.density_at(np.arange(0.5, 4000)[:, None] * toward).sum() * EXTINCTION_PER_M
    assert along > 10
    assert clouds.sun_column((0, 0, 0), 5 * toward) == pytest.approx(along, rel=0.03)
    assert clouds.sun_column((0, 0, 5000), toward) == 0


@pytest.mark.parametrize("genus", GENERA)
def test_a_sheet_shades_only_what_lies_under_it(genus):
    clouds = Clouds(sheets=(Sheet(0.8, 6000, genus=genus),))
    assert clouds.sun_column(scattered(500, (1e5, 1e5, 0)), UP).mean() > 0.05
    assert not clouds.sun_column(scattered(500, (1e5, 1e5, 0), (0, 0, 7200)), UP).any()


def test_an_added_volume_counts_and_drifts_with_the_deck():
    volume = CloudVolume((4000, 4000, 4000), 40, 40, 40)
    volume.add_sphere((2000, 2000, 2000), 1500)
    volume.voxelize()
    field = WeatherField()
    field.add_volume(volume)
    assert field.density_at(scattered(200, 800, 1600)).mean() > 0.9
    assert field.sun_column((2000, 2000, 0), UP) > 100
    field.update(0.0, Deck(offset_m=(9000, 0)), (), ())
    assert field.sun_column((2000, 2000, 0), UP) == 0
    assert field.sun_column((11_000, 2000, 0), UP) > 100
    field.remove_volume(volume)
    assert field.sun_column((11_000, 2000, 0), UP) == 0


def test_a_hero_fades_to_nothing_without_a_jump():
    shape = CloudVolume.make_cumulonimbus(9000, 5000, (15, 0), 1.0).freeze()
    points_m = scattered(20_000, shape.size_m)
    masses = [
        Clouds(heroes=(Hero(shape, (0, 0, 0), life, life),)).density_at(points_m).sum()
        for life in np.linspace(0, 1, 51)
    ]
    assert masses[0] == 0
    assert 0 <= np.diff(masses).min() < np.diff(masses).max() < 0.12 * masses[-1]


@pytest.mark.parametrize("point", [(0, 0), (0, 0, np.nan), (1e308, 0, 0), [[[0, 0, 0]]], "north"])
def test_a_bad_point_is_refused(point):
    with pytest.raises(InputError, match="a point"):
        WeatherField().density_at(point)


def test_clouds_that_the_kernels_would_read_astray_are_refused():
    shape = CloudVolume((100, 100, 100), 4, 4, 4).freeze()
    for parts in (
        {"deck": Deck(cover=np.nan)},
        {"deck": Deck(offset_m=(np.inf, 0))},
        {"sheets": (Sheet(0.5, np.nan),)},
        {"heroes": (Hero(shape, (np.nan, 0, 0)),)},
        {"time_s": np.inf},
    ):
        with pytest.raises(InputError, match="finite"):
            Clouds(**parts).sun_column((50, 50, 50), UP)
    with pytest.raises(InputError, match="two sheets"):
        Clouds(sheets=(Sheet(0.5),) * 3).sun_column((0, 0, 0), UP)
    with pytest.raises(InputError, match="axis"):
        WeatherField().envelope([np.nan], [0], [0])


@pytest.mark.parametrize("up", [0.0, np.sin(np.pi), 1e-300])
def test_level_light_meets_no_more_than_a_sheet_can_hold(up):
    clouds = Clouds(sheets=(Sheet(1.0, genus="altocumulus"),))
    depths = clouds.sun_column([*scattered(50, (9000, 9000, 3000)), (0, 0, -1e12)], (1, 0.3, up))
    fullest = 1.5 * GENERA["altocumulus"].cells  # the middle of a cell in a closed sheet
    assert 0 <= depths.min() < depths.max() < 10 * fullest
