"""Height maps as surveys and terrain programs write them, read through a scenario."""

import io
import json
import math
import struct
import subprocess
import sys
import threading
import warnings
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio import Affine

from acron.core.errors import InputError
from acron.terrain import LandCover
from acron.terrain.maps.images import read_cover, read_heights
from acron.world import World, load_scenario, load_world, save_scenario

ROWS, COLUMNS = np.indices((41, 41))
SLOPE_M = 500 + 20 * COLUMNS - 7 * ROWS  # 760 at the centre, and highest in the north-east
COAST_M = 25.0 * COLUMNS - 300  # the shore is at column 12
DEGREE_M = 111_195.0
# 100 m pixels about the central meridian of zone 32, at 45.1535° north and 9° east.
UTM = {"crs": "EPSG:32632", "transform": Affine(100, 0, 497_950, 0, -100, 5_002_050)}


def tiff(pixels, dtype="float32", band=None, **profile):
    bands = np.reshape(pixels, (-1, *np.shape(pixels)[-2:])).astype(dtype)
    with warnings.catch_warnings(action="ignore"), rasterio.MemoryFile() as file:
        with file.open("GTiff", *bands.shape[:0:-1], len(bands), dtype=dtype, **profile) as dataset:
            if band:
                band(dataset)
            dataset.write(bands)
        return file.read()


def png16(*channels):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    pixels, kind = np.dstack(channels).astype(">u2"), [0, 4, 2, 6][len(channels) - 1]
    head = struct.pack(">IIBBBBB", *pixels.shape[1::-1], 16, kind, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + head) + chunk(b"IDAT" + data) + chunk(b"IEND")


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def ascii_grid(heights_m=SLOPE_M, x=0, y=0, cell=100):
    head = f"ncols 41\nnrows 41\nxllcorner {x}\nyllcorner {y}\ncellsize {cell}\nNODATA_value -99\n"
    return head + "".join(" ".join(f"{height:.1f}" for height in row) + "\n" for row in heights_m)


def scenario_of(height_map, site=None, name="fair", **keys):
    keys = {f"terrain.{key}": value for key, value in {"height_map": height_map, **keys}.items()}
    return load_scenario(name, keys | {f"site.{key}": value for key, value in (site or {}).items()})


def land_of(height_map, site=None, **keys):
    return scenario_of(height_map, site, **keys).terrain.land


def rises_m(land):
    """Over 1 km to the east and to the north."""
    return land.height_m([500, 0], [0, 500]) - land.height_m([-500, 0], [0, -500])


OPAQUE = np.full(SLOPE_M.shape, 65535)
SAME_SLOPE = {
    **{kind: tiff(SLOPE_M, kind) for kind in ("int16", "uint16", "uint32", "int64", "float64")},
    **{how: tiff(SLOPE_M, compress=how) for how in ("lzw", "deflate", "zstd", "lerc", "packbits")},
    "big-endian": tiff(SLOPE_M, "int16", endianness="big", compress="lzw", predictor=2),
    "tiled BigTIFF": tiff(SLOPE_M, bigtiff="yes", tiled=True, blockxsize=16, blockysize=16),
    "half floats": tiff(SLOPE_M, nbits=16),
    "with a band of errors": tiff([SLOPE_M, ROWS]),
    "scaled": tiff(SLOPE_M * 10, "uint16", lambda band: setattr(band, "scales", [0.1])),
    "offset": tiff(SLOPE_M - 12_000, "int16", lambda band: setattr(band, "offsets", [12_000])),
    "feet": tiff(SLOPE_M / 0.3048, band=lambda band: setattr(band, "units", ["US survey foot"])),
    "tinted": tiff(SLOPE_M, "uint16", lambda band: band.write_colormap(1, {760: (0, 99, 0, 255)})),
    "white is zero": tiff(SLOPE_M, "uint16", photometric="miniswhite"),
    "grey PNG": png16(SLOPE_M),
    "grey PNG with alpha": png16(SLOPE_M, OPAQUE),
    "RGB PNG": png16(SLOPE_M, SLOPE_M, SLOPE_M),
    "RGBA PNG": png16(SLOPE_M, SLOPE_M, SLOPE_M, OPAQUE),
    "PGM": b"P5 41 41 65535\n" + SLOPE_M.astype(">u2").tobytes(),
    "PPM": b"P6\n# GIMP\n41 41\n65535\n" + SLOPE_M.repeat(3).astype(">u2").tobytes(),
    "ASCII": ascii_grid().encode(),
    "ASCII from Notepad": ("\n" + ascii_grid().upper()).replace("\n", "\r\n").encode("utf-8-sig"),
    "ASCII with decimal commas": ascii_grid().replace(".", ",").replace(" ", "\t").encode(),
}


@pytest.mark.parametrize("form", SAME_SLOPE)
def test_every_form_gives_the_same_heights(form):
    assert read_heights(SAME_SLOPE[form], None) == pytest.approx(SLOPE_M, abs=0.01)


@pytest.mark.parametrize(
    ("content", "white"),
    [(png16(*[SLOPE_M] * 3), 65535), (tiff(SLOPE_M, "uint16", nbits=12), 4095)],
    ids=["16 bits", "12 bits"],
)
def test_white_is_the_largest_value_of_the_bits(content, white):
    assert read_heights(content, (0, 4000)) == pytest.approx(SLOPE_M * 4000 / white, abs=0.01)


@pytest.mark.parametrize(
    ("encoding", "packed"),
    [("terrain-rgb", (SLOPE_M + 10_000) * 10 + 5), ("terrarium", (SLOPE_M + 32_768) * 256 + 128)],
)
def test_heights_packed_in_colours_need_their_key(encoding, packed):
    content = png(np.dstack([packed >> 16, packed >> 8 & 255, packed & 255]))
    assert read_heights(content, None, encoding) == pytest.approx(SLOPE_M + 0.5, abs=0.01)
    with pytest.raises(InputError, match="height_encoding"):
        land_of(content, width_m=4000)


def test_feet_that_the_file_does_not_state_take_a_key():
    land = land_of(tiff(SLOPE_M, **UTM), height_encoding="feet")
    assert land.site_elevation_m == pytest.approx(231.65, abs=0.01)


def test_raw_heights_are_known_by_their_suffix(tmp_path):
    SLOPE_M.astype("<u2").tofile(tmp_path / "hill.R16")
    SLOPE_M.astype(">i2").tofile(tmp_path / "hill.hgt")
    for name in ("hill.R16", "hill.hgt"):
        assert rises_m(land_of(tmp_path / name, width_m=4000)) == pytest.approx([200, 70], abs=0.1)
    SLOPE_M[1:].astype("<u2").tofile(tmp_path / "hill.r16")
    with pytest.raises(InputError, match=r"height_map.*hill\.r16 has 3,280 bytes.*no square"):
        land_of(tmp_path / "hill.r16", width_m=4000)


def test_an_srtm_tile_is_placed_by_its_name_and_keeps_its_place_when_saved(tmp_path):
    rows, columns = np.indices((1201, 1201))
    heights_m = (1300 + columns - rows).astype(">i2")
    heights_m[590:610, 590:610] = -32768
    heights_m.tofile(tmp_path / "s34w071.hgt")
    scenario = scenario_of(tmp_path / "s34w071.hgt")
    site, land = scenario.site, scenario.terrain.land
    assert (site.latitude_deg, site.longitude_deg) == pytest.approx((-33.5, -70.5))
    assert (site.utc_offset_h, land.site_elevation_m) == pytest.approx((-5, 1300), abs=0.5)
    east_m = 0.25 * DEGREE_M * math.cos(math.radians(33.5))
    assert land.height_m([east_m, 0], [0, 0.25 * DEGREE_M]) == pytest.approx(1600, abs=1)

    World(scenario).save(tmp_path / "world")
    save_scenario(scenario, tmp_path / "copy.toml")
    (tmp_path / "s34w071.hgt").unlink()
    assert load_scenario(tmp_path / "copy.toml") == scenario
    assert load_world(tmp_path / "world").terrain.height_m(east_m, 0) == land.height_m(east_m, 0)


def about(x, y, across, along):
    return Affine(across, 0, x - 20.5 * across, 0, -along, y + 20.5 * along)


AT_60_DEG = about(10, 60, 200 / DEGREE_M, 100 / DEGREE_M)
SIZED = {
    "UTM": tiff(SLOPE_M, **UTM),
    "degrees": tiff(SLOPE_M, crs="EPSG:4326", transform=AT_60_DEG),
    "degrees with no system": tiff(SLOPE_M, transform=AT_60_DEG),
    "web Mercator at 60°": tiff(SLOPE_M, crs="EPSG:3857", transform=about(0, 8_399_738, 200, 200)),
    "state plane feet": tiff(SLOPE_M, crs="EPSG:2227", transform=about(6.56e6, 2e6, 328.1, 328.1)),
    "across the date line": tiff(SLOPE_M, crs="EPSG:32660", transform=about(833_979, 0, 100, 100)),
    "south up": tiff(SLOPE_M[::-1], crs="EPSG:32632", transform=about(5e5, 5e6, 100, -100)),
    "ASCII in metres": ascii_grid(x=400_000, y=300_000).encode(),
    "ASCII in degrees": ascii_grid(x=30, y=0, cell=100 / DEGREE_M).encode(),
    # At 90° east, the top of this polar projection is to the west.
    "polar": tiff(np.rot90(SLOPE_M, -1), crs="EPSG:3031", transform=about(2.08e6, 0, 100, 100)),
}


@pytest.mark.parametrize("form", SIZED)
def test_a_map_that_knows_its_size_lies_true_on_the_ground(form):
    assert rises_m(land_of(SIZED[form])) == pytest.approx([200, 70], rel=0.01)


def test_a_map_on_a_turned_grid_is_turned_to_the_north():
    turned = Affine.translation(5e5, 5e6) @ Affine.rotation(30) @ about(0, 0, 100, 100)
    x_m, y_m = turned @ (COLUMNS + 0.5, ROWS + 0.5)
    content = tiff(900 + 0.2 * (x_m - 5e5) + 0.07 * (y_m - 5e6), crs="EPSG:32632", transform=turned)
    assert rises_m(land_of(content)) == pytest.approx([200, 70], rel=0.01)


def test_the_site_takes_the_maps_place_and_time_zone_unless_keys_give_them():
    def place(site=None, **keys):
        site = scenario_of(SIZED["UTM"], site, **keys).site
        return pytest.approx((site.latitude_deg, site.longitude_deg, site.utc_offset_h), abs=2e-4)

    assert place() == (45.1535, 9, 1)
    assert place(name="soaring") == (45.1535, 9, 1)  # its own zone is Indiana's
    assert place({"utc_offset_h": 2}, name="soaring") == (45.1535, 9, 2)
    assert place(centre_m=(0, 1000)) == (45.1535 - 1000 / DEGREE_M, 9, 1)
    assert place({"latitude_deg": -20}) == (-20, 9, 1)
    assert place({"latitude_deg": -20, "longitude_deg": 135}) == (-20, 135, 9)
    assert place(georeferenced=False, width_m=4000) == (40.47, -86.99, -4)


def test_a_site_on_the_map_lies_at_its_true_place_unless_keys_lay_the_map_out():
    north = {"latitude_deg": 45.1535 + 1000 / DEGREE_M, "longitude_deg": 9}
    assert land_of(SIZED["UTM"], north).site_elevation_m == pytest.approx(830, abs=1)
    assert land_of(SIZED["UTM"], north, centre_m=(0, 0)).site_elevation_m == 760
    assert land_of(SIZED["UTM"], north | {"longitude_deg": -171}).site_elevation_m == 760
    land = land_of(SIZED["degrees"], width_m=8000)
    assert rises_m(land) == pytest.approx([100, 35], rel=0.01)
    land = land_of(SIZED["degrees"], length_m=2000)
    assert rises_m(land) == pytest.approx([200, 140], rel=0.01)


def test_a_metar_station_stands_at_its_place_on_the_map():
    # San Francisco's airport is at 37.619° north, 122.375° west: 10 pixels west of the centre.
    content = tiff(SLOPE_M, crs="EPSG:4326", transform=about(-122.275, 37.619, 0.01, 0.01))
    report = "KSFO 151756Z 28012KT 10SM FEW020 15/09 A3002"
    scenario = load_scenario("fair", {"terrain.height_map": content, "metar": report})
    assert scenario.terrain.land.site_elevation_m == pytest.approx(560, abs=3)


@pytest.mark.parametrize(
    "content",
    [
        tiff(np.where(np.hypot(ROWS - 18, COLUMNS - 22) < 15, 0, SLOPE_M), "uint16", nodata=0),
        png16(SLOPE_M * (ROWS != 20), OPAQUE * (ROWS != 20)),
        ascii_grid(np.where((ROWS % 4 == 2) & (COLUMNS % 4 == 2), -99, SLOPE_M)).encode(),
        tiff(np.where(abs(ROWS - 9) + abs(COLUMNS - 9) < 6, -1.7e308, SLOPE_M), "float64"),
    ],
    ids=["a wide hole", "a clear stripe", "specks", "the least double"],
)
def test_a_void_in_a_plane_is_filled_with_the_plane(content):
    assert read_heights(content, None)[:, 3:-3] == pytest.approx(SLOPE_M[:, 3:-3], abs=0.5)


def test_a_void_over_most_of_a_large_map_stays_within_its_rim():
    heights_m = np.full((1500, 1500), np.nan)
    heights_m[:, 0], heights_m[:, -1] = 100, 1599
    assert np.abs(read_heights(tiff(heights_m), None) - np.arange(100, 1600)).max() < 15


def wet(land, x_m, y_m=0):
    return (land.land_cover(x_m, y_m) == LandCover.WATER).tolist()


def test_low_land_is_sea_only_where_it_reaches_the_edge():
    heights_m = COAST_M.copy()
    heights_m[18:23, 28:33] = -50
    land = land_of(tiff(heights_m), width_m=4000)
    x_m = [-1900, -830, -770, 1000]
    assert land.height_m(x_m, 0) == pytest.approx([0, 0, 7.5, -50], abs=0.01)
    assert wet(land, x_m) == [True, True, False, False]
    heights_m[20, 10:30] = heights_m[20:, 30] = -1
    assert wet(land_of(tiff(heights_m), width_m=4000), 1000)


def test_a_site_over_deep_water_is_at_sea_level():
    assert land_of(tiff(SLOPE_M - 4000), width_m=4000).site_elevation_m == 0


@pytest.mark.parametrize(
    ("content", "keys", "is_sea"),
    [
        (tiff(COAST_M), {"sea": False}, False),
        (tiff(COAST_M), {"elevation_m": 900}, False),
        (png(5 * COLUMNS), {"height_range_m": (-300, 975)}, False),
        (png(5 * COLUMNS), {"height_range_m": (-300, 975), "sea": True}, True),
        (tiff(COAST_M), {"cover_map": png(np.full((8, 8, 3), (0, 255, 0)))}, False),
        (tiff(COAST_M), {"cover_map": png(np.full((8, 8, 3), (0, 0, 255)))}, True),
        (tiff(COAST_M.clip(0)), {}, False),
        (tiff(COAST_M.clip(0), **UTM), {}, True),
    ],
    ids=["key", "shifted", "shades", "shades and key", "polder", "water", "plain", "survey"],
)
def test_a_cover_map_or_a_key_says_what_is_sea(content, keys, is_sea):
    land = land_of(content, width_m=4000, **keys)
    assert wet(land, -1500) == is_sea
    assert land.height_m(-1500, 0) == 0 or not is_sea


def test_a_world_from_before_the_sea_keeps_its_land(tmp_path):
    content = tiff(COAST_M, crs="EPSG:4326", transform=about(10, 60, 0.001, 0.001))
    old = scenario_of(content, width_m=4000, sea=False, georeferenced=False)
    World(old).save(tmp_path / "new")
    with zipfile.ZipFile(tmp_path / "new") as new, zipfile.ZipFile(tmp_path / "old", "w") as file:
        manifest = json.loads(new.read("world.json"))
        for key in ("sea", "georeferenced", "height_encoding"):
            del manifest["scenarios"][0]["terrain"][key]
        for name in new.namelist():
            file.writestr(name, json.dumps(manifest) if name == "world.json" else new.read(name))
    land = load_world(tmp_path / "old").terrain
    assert land.height_m(-1600, 0) == pytest.approx(-200)
    assert land.period_m == 8000


def test_a_survey_of_cover_is_read_by_its_palette_or_its_classes():
    palette = {50: (255, 0, 0, 255), 80: (0, 0, 255, 255)}
    classes = np.select([COLUMNS < 10, COLUMNS < 30], [50, 80], 0)
    content = tiff(classes, "uint8", lambda band: band.write_colormap(1, palette), nodata=0, **UTM)
    expected = [LandCover.TOWN, LandCover.WATER, LandCover.GRASS]
    for legend in ({}, {"50": "town", "80": "water"}):
        land = land_of(None, cover_map=content, legend=legend)
        assert land.land_cover([-1500, 0, 1500], 0).tolist() == expected
    red = png16(OPAQUE, 0 * OPAQUE, 0 * OPAQUE)
    assert (read_cover(red, {}) == LandCover.TOWN).all()


ELSEWHERE = tiff(0 * ROWS, "uint8", crs="EPSG:32632", transform=about(503_000, 5e6, 100, 100))


@pytest.mark.parametrize(
    ("content", "keys", "why"),
    [
        (ascii_grid(cell=1).encode(), {}, "width_m: is needed: .* 40 by 40 m"),
        (ascii_grid().replace(" 760.0", " n/a", 1).encode(), {}, "'n/a' among its values"),
        (ascii_grid().replace("ncols 41", "ncols 40").encode(), {}, "1,681 values, .* 40 by 41"),
        (ascii_grid()[:-300].encode(), {}, "where its header says 41 by 41"),
        (ascii_grid().replace(" 41", " 90000").encode(), {}, "at most 40,000,000"),
        (tiff(SLOPE_M, "complex64"), {}, "complex"),
        (tiff(SLOPE_M)[:3000], {}, "damaged"),
        (png16(SLOPE_M)[:200], {}, "damaged"),
        (tiff(SLOPE_M), {"height_encoding": "terrarium"}, "no 8-bit colours"),
        (png(ROWS), {"height_encoding": "feet", "height_range_m": (0, 9)}, "not both"),
        (SIZED["UTM"], {"cover_map": ELSEWHERE}, "cover_map.*corner 2,99. m"),
    ],
    ids=range(11),
)
def test_a_fault_is_named(content, keys, why):
    with pytest.raises(InputError, match=why):
        land_of(content, **keys)


def test_a_small_map_with_a_vast_tile_is_refused():
    content = tiff(SLOPE_M, tiled=True, blockxsize=48, blockysize=48)
    for tag in (322, 323):
        entry = struct.pack("<HHI", tag, 3, 1)
        content = content.replace(entry + struct.pack("<H", 48), entry + struct.pack("<H", 16_000))
    with pytest.raises(InputError, match="tiles of more than"):
        read_heights(content, None)


def test_a_map_reaches_no_other_file_and_no_server(tmp_path, monkeypatch):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "other.tif").write_bytes(SIZED["UTM"])
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"/vsicurl/http://127.0.0.1:{server.server_port}/a.tif"
        for name in (tmp_path / "other.tif", url):
            virtual = (
                '<VRTDataset rasterXSize="41" rasterYSize="41"><VRTRasterBand dataType="Int16">'
                f"<SimpleSource><SourceFilename>{name}</SourceFilename></SimpleSource>"
                "</VRTRasterBand></VRTDataset>"
            )
            for start in ("", "ncols "):
                with pytest.raises(InputError, match="height_map"):
                    land_of((start + virtual).encode(), width_m=4000)
        with_overviews = tiff(
            SLOPE_M, band=lambda band: band.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=url), **UTM
        )
        assert land_of(with_overviews).site_elevation_m == 760
        server.shutdown()
    assert not asked
    (tmp_path / "hill.tif").write_bytes(tiff(SLOPE_M))
    (tmp_path / "hill.tfw").write_text("100\n0\n0\n-100\n0\n0\n")
    with pytest.raises(InputError, match="needs its width"):
        land_of(tmp_path / "hill.tif")


def test_a_grid_of_datum_shifts_that_a_map_names_is_not_needed(tmp_path):
    crs = f"+proj=utm +zone=32 +ellps=WGS84 +nadgrids={tmp_path.as_posix()}/absent.gsb"
    content = tiff(SLOPE_M, crs=crs, transform=UTM["transform"], geotiff_keys_flavor="ESRI_PE")
    assert scenario_of(content).site.latitude_deg == pytest.approx(45.1535, abs=2e-4)


def test_a_start_with_no_survey_does_not_import_rasterio(tmp_path):
    (tmp_path / "hill.png").write_bytes(png(ROWS))
    program = """
import sys, acron, acron.cli
acron.load_scenario("fair")
land = {"height_map": "hill.png", "width_m": 900, "height_range_m": (0, 9)}
acron.load_scenario("fair", {"terrain": land})
sys.exit("rasterio" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
