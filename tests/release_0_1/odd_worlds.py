"""How the files of `odd_saves/` were played: inputs that later releases read in another way.

Release 0.1.0 ran this once. No later release may, since the files stand for those that users hold.
"""

import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

import acron
from tests.release_0_1.saved_worlds import PLACES_M, STORES, of_keys

FOLDER = Path(__file__).with_name("odd_saves")
OLD_TAF = "EGLL 151100Z 151818 24020KT 3000 RA OVC008"
OBSERVED = "24010KT 9999 SCT030 12/05 Q1013"
ORIENTATION_TAG, METADATA_TAG, NO_DATA_TAG = 274, 42112, 42113


def stored(world):
    now, land, site = world.snapshot, world.terrain, world.scenario.site
    metar = world.target.metar
    reports = metar.reports.dated if metar else ()
    return {
        "exact": {
            "local_time": now.local_time.isoformat(timespec="seconds"),
            "place_deg": [site.latitude_deg, site.longitude_deg],
            "reports": [[time.isoformat(), report.metar] for time, report in reports],
            "covers": [int(land.land_cover(*place)) for place in PLACES_M],
        },
        "close": {
            "heights_m": [float(land.height_m(*place)) for place in PLACES_M],
            "drift_m": list(now.clouds.deck.offset_m),
            "stores": [float(getattr(now.site, name)) for name in STORES],
        },
    }


def reported(*lines, **keys):
    return of_keys(metar="\n".join(["2025/03/15", *lines]), **keys)


def mapped(key, pixels, kind="tiff", tags=None, **keys):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, kind, tiffinfo=tags or {})
    return of_keys(terrain={key: content.getvalue(), "width_m": 12_000, **keys})


def worlds():
    yield "only_a_taf", reported(f"TAF {OLD_TAF}")
    yield "taf_among_reports", reported(f"EGLL 151050Z {OBSERVED}", f"TAF {OLD_TAF}")
    yield "amended_taf", reported("EGLL 151100Z AMD 1512/1618 24010KT 9999 SCT030")
    yield "date_in_a_report", reported(f"EGLL 151050Z 15/01/24 {OBSERVED} RMK LAST 12345Z")
    world = of_keys()
    world.blend_to(acron.Scenario(metar=f"2025/03/15\n{OLD_TAF}"), 1200)
    world.step(300)
    yield "blend_to_a_taf", world

    site = {"latitude_deg": 49.6, "longitude_deg": -113.8}
    for kind in ("farmland", "flat"):
        keys = {"site": site, "terrain": {"kind": kind}}
        yield f"station_since_listed_{kind}", reported(f"CPBT 151050Z {OBSERVED}", **keys)

    east, north = np.meshgrid(np.arange(32), np.arange(32)[::-1])
    slope, void = 6 * east + 2 * north, (abs(east - 15) < 4) & (abs(north - 15) < 4)
    turned, levels = {ORIENTATION_TAG: 3}, {"height_range_m": (-200, 900)}
    yield "turned_heights", mapped("height_map", np.uint8(slope), tags=turned, **levels)
    yield "void", mapped("height_map", np.float32(np.where(void, np.nan, 3 * slope - 90)))
    marked = np.uint16(np.where(void, 7777, slope))
    yield "no_data", mapped("height_map", marked, tags={NO_DATA_TAG: "7777"})
    clear = np.uint8(np.dstack([slope, np.where(void, 0, 255)]))
    yield "clear_pixels", mapped("height_map", clear, "png", **levels)
    feet = '<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">ft</Item></GDALMetadata>'
    yield "stated_feet", mapped("height_map", np.uint16(slope), tags={METADATA_TAG: feet})
    codes, legend = np.uint8(np.where(east < 16, 10, 80)), {"10": "wood", "80": "sand"}
    yield "turned_cover", mapped("cover_map", codes, tags=turned, legend=legend)

    yield "south_between_ticks", of_keys(700, site={"latitude_deg": -37})


if __name__ == "__main__":
    assert acron.__version__ == "0.1.0"
    FOLDER.mkdir()
    lines = []
    for name, world in worlds():
        world.save(FOLDER / f"{name}.acron")
        lines.append(json.dumps({"name": name, **stored(world)}) + "\n")
    (FOLDER / "stored.jsonl").write_text("".join(lines), "utf-8")
