"""How the files of `worlds/` were played, and what was read from each as it was saved.

Release 0.1.0 ran this once. No later release may, since the files stand for those that users hold.
"""

import http.server
import io
import json
import os
import threading
from pathlib import Path

import numpy as np
from PIL import Image

import acron
from acron.atmosphere import CloudVolume
from acron.regional import Curve, EffectVolume

FOLDER = Path(__file__).with_name("worlds")
STORES = ("rain_total_mm", "surface_film_mm", "puddles", "soil_water_mm", "lying_snow_mm")
LAND_STORES = ("soil_moisture", "frost_depth_m", "thaw_depth_m", "river_flow_m3_s")
PLACES_M = ((0, 0), (-3000, 2000), (2500, -3500), (4000, 4000))
STEADY = {"turbulence_intensity": 0}
SMALL = {"depth_m": 7000, "body_radius_m": 2000, "anvil_radius_m": 3000, "speed_mps": 0}
REPORTS = """2025/03/09
EHAM 091025Z 23014KT 6000 -RA BKN014 09/07 Q1004
EHRD 091025Z 22009KT 0300 FG VV001 03/03 Q1005
EBBR 091020Z 20006KT CAVOK 17/04 Q1007
EHAM 091125Z 25018G28KT 3000 RA OVC009 08/07 Q1003
EHAM 091325Z 30010KT 9999 FEW030 11/02 Q1006
"""


def stored(world):
    """What a saved world keeps, by its public names."""
    now, land = world.snapshot, world.terrain
    surface = world.sample((0, 0, land.site_elevation_m + 2)).surface
    return {
        "exact": {
            "local_time": now.local_time.isoformat(timespec="seconds"),
            "sim_s": round(now.site.sim_s, 3),
            "time_scale": world.time_scale,
            "manual_rain_mm_h": now.manual_rain_mm_h,
            "target_opens_s": round(world.target_opens_s, 3),
            "metar": now.metar and now.metar.metar,
            "tile": now.tile_at(0, 0),
            "volumes": [[*one.resolution, one.get_num_primitives()] for one in world.volumes],
        },
        "stores": {name: float(getattr(now.site, name)) for name in STORES}
        | {name: float(getattr(surface, name)) for name in LAND_STORES},
        "air_c": now.site.air_c,
        "heights_m": [float(land.height_m(*place)) for place in PLACES_M],
    }


def played(scenario="fair", overrides=None, for_s=600):
    world = acron.World(acron.load_scenario(scenario, overrides))
    world.step(for_s)
    return world


def of_keys(for_s=600, **keys):
    world = acron.World(acron.Scenario(**keys))
    world.step(for_s)
    return world


def png(pixels):
    content = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(content, "png")
    return content.getvalue()


def worlds():
    yield "plan_in_storm", played("storm", for_s=1680)
    yield "plan_in_snow", played("snow", for_s=7200)
    yield "plan_in_fog", played("fog", for_s=120)
    yield "cells", played("squall")
    yield "climate", of_keys(100 * 86_400, climate="continental", site={"month": 10})
    yield "airmass", played("front", for_s=3 * 3600)
    yield "metar_stations", of_keys(5400, metar=REPORTS, terrain={"kind": "flat"})
    yield "metar_live", of_keys(metar="EGLL")
    yield "soaring", played("soaring")
    yield "barrier", played("barrier")

    air = {"dew_point_c": 1, "sea_level_pressure_hpa": 1002, "visibility_m": 9000}
    east = {"latitude_deg": 40.47, "longitude_deg": -86.6}
    stations = [{"position_m": (-30_000, 0), "air_c": 5, **air}, {**east, "air_c": 25, **air}]
    wind = {"waypoints": [{"position_m": (0, 0), "levels": [(0, 6, 90), (5000, 30, 90)]}]}
    volumes = [{"position_m": (900, 0), "radius_m": 500, "drift": False, "visibility_m": 200}]
    yield "by_place", of_keys(stations=stations, wind=wind, effect_volumes=volumes)

    still = {"drifts": False, "base_m": 1500}
    clouds = [
        {"kind": "single", "position_m": (0, 9000), **still},
        {"kind": "streak", "position_m": (9000, 0), "counts": (3, 2), **still},
        {"kind": "cloudbox", "position_m": (0, -9000), **still},
        {
            "kind": "layer",
            "position_m": (-9000, 0),
            "radii_m": (3000, 2000),
            "rain_mm_h": 6,
            **still,
        },
        {"kind": "convective", "position_m": (60_000, 0), "size_m": 10_000},
    ]
    yield "placed_clouds", of_keys(clouds=clouds, sky={"cover": 0})

    east, north = np.meshgrid(np.arange(32), np.arange(32)[::-1])
    terrain = {
        "height_map": png(6 * east + 2 * north),
        "cover_map": png(np.where(east < 16, 10, 80)),
        "width_m": 12_000,
        "height_range_m": (100, 1400),
        "legend": {"10": "wood", "80": "sand"},
        "patches": [{"cover": "town", "position_m": (4000, 4000), "radius_m": 900}],
    }
    yield "own_terrain", of_keys(terrain=terrain, site={"prior_rain_mm": 20, "prior_rain_hours": 1})

    world = played("overcast", for_s=4 * 3600)
    world.blend_to("snow", 1200)
    world.step(300)
    world.blend_to(acron.Scenario(metar=REPORTS.replace("EHAM", "EHEH")), 900)
    world.step(300)
    yield "mid_blend", world

    world = of_keys(site=STEADY)
    world.set_time(21.5, "2025-01-03")
    world.set_wind(14, 45, over_s=600)
    world.set_cover(0.8, over_s=600)
    world.set_time_scale(0)
    world.step(120)
    yield "time_wind_and_cover", world

    world = played()
    world.set_manual_rain(12)
    world.set_time_scale(30)
    world.step(1200)
    yield "manual_rain", world

    world = played()
    world.spawn_storm((2500, -3500), grow_s=60, life_h=0.25, rain_mm_h=80, **SMALL)
    world.step(960)
    world.spawn_storm((-3000, 2000), grow_s=60, rain_mm_h=40, **SMALL)
    world.step(180)
    yield "spawned_storms", world

    world = of_keys(site={"wind_mps": 0}, sky={"cover": 0}, wind={"drift": False})
    volume = CloudVolume((4000, 4000, 3000), 12, 12, 10)
    volume.add_sphere((2000, 2000, 1500), 1300, cloud_type=0.4)
    volume.voxelize()
    volume.origin = (-2000, 7000, 1000)
    world.add_volume(volume)
    world.place_clouds("single", position_m=(9000, 0), genus="congestus", **still)
    world.remove_clouds(world.place_clouds("single", position_m=(-9000, 0), **still))
    lift_mps = Curve(along="radius", at=(0, 1), values=(4, 0))
    world.add_effect_volume(EffectVolume(drift=False, visibility_m=300, lift_mps=lift_mps))
    world.step(120)
    yield "added_things", world

    world = played("overcast", for_s=3600)
    world.carry_on(acron.load_scenario("overcast", {"site.rain_start_h": 12}), world.target_opens_s)
    world.step(3600)
    yield "carried_on", world


class Service(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"2025/02/11\nEGLL 110750Z 05004KT 0600 FG OVC002 01/01 Q1031\n")


if __name__ == "__main__":
    assert acron.__version__ == "0.1.0"
    server = http.server.HTTPServer(("127.0.0.1", 0), Service)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["ACRON_METAR_URL"] = f"http://127.0.0.1:{server.server_port}/"
    lines = []
    for name, world in worlds():
        world.save(FOLDER / f"{name}.acron")
        lines.append(json.dumps({"name": name, **stored(world)}) + "\n")
    (FOLDER / "stored.jsonl").write_text("".join(lines), "utf-8")
