"""A user's pictures, as they are really saved, and the land that they make."""

import io

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from acron.core.errors import InputError
from acron.terrain import Chart, LandCover, Patch, Terrain
from acron.terrain.maps.images import read_cover, read_heights

RAMP = np.linspace(0.0, 1.0, 64) * np.ones((48, 1))
GREY = Image.fromarray(np.round(255 * RAMP).astype(np.uint8))
METRES = np.round(100 + 2000 * RAMP)
RED, BLUE = (237, 28, 36), (0, 0, 255)


def saved(image, kind="PNG", **options):
    content = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        content, kind, **options
    )
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(saved(GREY.convert(mode)) for mode in ("L", "LA", "P", "RGB", "RGBA")),
        *(saved(GREY.convert("RGB"), kind) for kind in ("BMP", "TGA", "TIFF", "JPEG")),
        saved(np.round(65535 * RAMP).astype(np.uint16)),
        saved(np.round(65535 * RAMP).astype(">u2"), "TIFF"),
        saved(RAMP.astype(np.float32), "TIFF", compression="tiff_lzw"),
    ],
    ids=range(12),
)
def test_black_and_white_span_the_range_however_they_are_saved(content):
    assert read_heights(content, (100, 2100)) == pytest.approx(METRES, abs=20)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32])
def test_deep_pictures_hold_metres(dtype):
    assert np.array_equal(read_heights(saved(METRES.astype(dtype), "TIFF"), None), METRES)


@pytest.mark.parametrize("gap", [np.nan, -32768, -9999, -3.4e38, 32767])
def test_a_void_is_known_however_it_is_marked(gap):
    heights, tags = METRES.astype(np.float32), TiffImagePlugin.ImageFileDirectory_v2()
    heights[5, 40], tags[42113] = gap, "32767"
    assert read_heights(saved(heights, "TIFF", tiffinfo=tags), None) == pytest.approx(METRES, abs=1)


@pytest.mark.parametrize(
    ("content", "range_m", "why"),
    [
        (saved(GREY), None, "8 bits"),
        (saved(np.round(65535 * RAMP).astype(np.uint16)), None, "cannot be metres"),
        (saved(RAMP.astype(np.float32), "TIFF"), None, "cannot be metres"),
        (saved(METRES.astype(np.float32), "TIFF"), (0, 100), "leave out"),
        (saved(Image.new("RGB", (8, 8), RED)), (0, 100), "colour"),
        (saved(Image.new("L", (1, 8))), (0, 100), "at least 2 by 2"),
        (saved(GREY)[:70], (0, 100), "cannot be read"),
        (b"ncols 4\nnrows 4\n", None, "ASCII grid; it may be damaged"),
        (bytes(range(200)), None, "ends in .hgt or .r16"),
    ],
    ids=range(9),
)
def test_an_ambiguous_or_broken_height_map_is_refused(content, range_m, why):
    with pytest.raises(InputError, match=why):
        read_heights(content, range_m)


def test_cover_is_read_by_colour_or_by_value():
    picture = Image.new("RGB", (64, 64), BLUE)
    picture.paste(RED, (0, 0, 32, 64))
    for content in (saved(picture), saved(picture.quantize(2)), saved(picture, "JPEG")):
        assert read_cover(content, {})[9, [4, 60]].tolist() == [LandCover.TOWN, LandCover.WATER]
    own = {"red": LandCover.ROCK, "#00f": LandCover.GLACIER}
    assert read_cover(saved(picture), own)[9, [4, 60]].tolist() == list(own.values())

    classes = saved(np.array([[50, 80], [80, 80]], np.uint8), "TIFF")
    by_value = {"50": LandCover.TOWN, "80": LandCover.WATER}
    assert read_cover(classes, by_value)[0].tolist() == list(by_value.values())
    with pytest.raises(InputError, match="legend"):
        read_cover(classes, {})
    with pytest.raises(InputError, match=r"75% .* most often 80"):
        read_cover(classes, {"50": LandCover.TOWN})
    with pytest.raises(InputError, match="#ff00ff"):
        read_cover(saved(Image.new("RGB", (4, 4), "magenta")), {})


def test_a_map_lies_north_up_about_its_centre_and_has_no_edge():
    rows, columns = np.indices((33, 65), np.float32)
    cover = np.full((32, 64), LandCover.SAND, np.uint8)
    cover[:16, :32] = LandCover.SNOW
    land = Terrain(chart=Chart.of(10 * columns - 3 * rows, cover, (6400, 3200), (1000, 0)))
    x_m, y_m = np.random.default_rng(0).uniform(-1, 1, (2, 500)) * [[3200], [1600]]
    plane_m = 0.1 * (x_m + 3200) - 0.03 * (1600 - y_m)
    assert land.height_m(x_m + 1000, y_m) == pytest.approx(plane_m, abs=0.01)
    north_west, north_east, south_west = land.land_cover([0, 2000, 0], [500, 500, -500])
    assert (north_west, north_east, south_west) == (LandCover.SNOW, LandCover.SAND, LandCover.SAND)
    assert land.site_elevation_m == land.height_m(0, 0)
    far_m = np.arange(-40_000, 40_000, 10.0)
    assert np.abs(np.diff(land.height_m(far_m, 0.7 * far_m))).max() < 1.3


def test_a_patch_changes_only_the_cover_that_it_lies_on():
    land = Terrain(patches=(Patch(LandCover.TOWN, 3000, -2000, 800),))
    x_m, y_m = np.meshgrid(np.arange(0, 6000, 20.0), np.arange(-5000, 1000, 20.0))
    town = land.land_cover(x_m, y_m) == LandCover.TOWN
    assert town.sum() * 20**2 == pytest.approx(np.pi * 800**2, rel=0.05)
    assert np.array_equal(land.land_cover(x_m, y_m)[~town], Terrain().land_cover(x_m, y_m)[~town])


def test_presampling_gives_the_percentiles_of_a_ramp():
    ramp = Chart.of(np.array([[0, 1000], [0, 1000]], np.float32), None, (80_000, 80_000))
    assert Terrain(chart=ramp).presample(0, 0) == pytest.approx((0, 200, 500, 1000), abs=12)


def test_a_small_patch_on_a_wide_map_is_there_at_its_centre():
    chart = Chart.of(None, None, (100_000, 100_000))
    land = Terrain(chart=chart, patches=(Patch(LandCover.TOWN, 190, 190, 50),))
    assert land.land_cover([190, 1000], 190).tolist() == [LandCover.TOWN, LandCover.GRASS]
