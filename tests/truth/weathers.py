"""Random weathers, each with a camera, from a seed."""

import io
import random
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

import acron

LOW = ("cumulus", "stratocumulus", "stratus", "nimbostratus")
MIDDLE, HIGH = ("altocumulus", "altostratus"), ("cirrus", "cirrocumulus", "cirrostratus")
CLIMATES = ("continental", "desert", "maritime", "mediterranean", "polar", "tropical")
TILES = ("high", "high_border", "low_border", "low", "low_core", "warm_front_1", "warm_front_2")
TILES += ("warm_front_3", "cold_front", "cold_sector", "warm_sector")
PRESENT = ("", "", "", "", "-RA", "RA", "+RA", "-DZ", "SN", "FG", "BR", "HZ", "TSRA")
SHAPE_KEYS = {
    "position_m",
    "radius_m",
    "across_m",
    "bearing_deg",
    "shape",
    "low_m",
    "high_m",
    "drift",
}
RIM = 0.27


class Case(NamedTuple):
    keys: dict
    manual_rain_mm_h: float | None
    world: acron.World
    trimmed: acron.World  # without the rims of volumes, which are drawn ragged from outside
    camera_m: tuple
    bearing_deg: float
    pitch_deg: float

    def __str__(self):
        keys = {key: value for key, value in self.keys.items() if key != "terrain.height_map"}
        pose = ",".join(f"{at:.0f}" for at in (*self.camera_m, self.bearing_deg, self.pitch_deg))
        return f"{keys}, manual rain {self.manual_rain_mm_h}, camera {pose}"


@cache
def mountains():
    """A 16-bit picture of a range to the north-east of the middle."""
    y, x = np.mgrid[1:-1:129j, -1:1:129j]
    peak = np.exp(-((x - 0.45) ** 2 + (y - 0.4) ** 2) / 0.09) * (0.9 + 0.1 * np.cos(17 * x + 9 * y))
    file = io.BytesIO()
    Image.fromarray((65535 * peak / peak.max()).astype(np.uint16)).save(file, "PNG")
    return file.getvalue()


def between(draw, low, high):
    """Evenly in the logarithm."""
    return round(float(np.exp(draw.uniform(np.log(low), np.log(high)))), 1)


def plan(draw, hour):
    low_c = draw.choice((-12, -2, 6, 14, 20))
    keys = {"site.low_c": low_c, "site.high_c": low_c + 8, "site.wind_mps": draw.randint(0, 9)}
    keys["site.clear_visibility_m"] = between(draw, 4000, 150_000)
    keys["site.clouds"] = draw.choice(("clear", "fair_cumulus", "partly_cloudy", "overcast"))
    for deck, genera, chance in (("", LOW, 0.5), ("middle_", MIDDLE, 0.4), ("high_", HIGH, 0.3)):
        if draw.random() < chance:
            keys[f"sky.{deck}genus"] = draw.choice(genera)
            if draw.random() < 0.6:
                keys[f"sky.{deck}cover"] = draw.choice((0.2, 0.45, 0.7, 0.95, 1))
    if draw.random() < 0.3:
        keys |= {"site.fog": "fixed", "site.fixed_visibility_m": between(draw, 100, 3500)}
    if draw.random() < 0.2:
        keys |= {"site.rain": True, "site.rain_total_mm": draw.randint(5, 60)}
        keys |= {"site.rain_start_h": max(hour - 2, 0), "site.rain_end_h": min(hour + 3, 24)}
    elif draw.random() < 0.2:
        keys["cells"] = [{"position_m": place(draw, 6000), "rain_mm_h": draw.randint(10, 60)}]
    elif draw.random() < 0.15:
        keys["convection"] = {}
    return keys


def stations(draw, hour):
    def station():
        air = {"air_c": 15, "dew_point_c": 8, "sea_level_pressure_hpa": 1010}
        return air | {"position_m": place(draw, 40_000), "visibility_m": between(draw, 3e3, 6e4)}

    return {
        "site.clouds": draw.choice(("clear", "fair_cumulus")),
        "stations": [station(), station()],
    }


def climate(draw, hour):
    return {"climate": draw.choice(CLIMATES), "site.day": draw.randint(1, 28)}


def airmass(draw, hour):
    keys = {"airmass.tile": draw.choice(TILES), "airmass.warmer_c": draw.choice((0, 0, -15))}
    keys["site.wind_mps"] = draw.choice((0.5, 4, 8))
    return keys | ({"convection": {}} if draw.random() < 0.2 else {})


def metar(draw, hour):
    present = draw.choice(PRESENT)
    seen = {"FG": "0400", "BR": "2500", "HZ": "4000", "SN": "0900", "+RA": "2000"}.get(present)
    bases = sorted(round(between(draw, 5, 260)) for _ in range(draw.choice((1, 1, 2))))
    amounts = sorted(draw.randrange(4) for _ in bases)
    amounts[-1] = 3 if present or draw.random() < 0.3 else amounts[-1]
    layers = " ".join(
        f"{('FEW', 'SCT', 'BKN', 'OVC')[amount]}{base:03}"
        for amount, base in zip(amounts, bases, strict=True)
    )
    station, east_h = draw.choice((("KGSO", -5), ("YSSY", 10), ("EGLL", 0)))
    air = "M04/M05" if present == "SN" else "18/16" if present else "22/12"
    time = f"15{round(hour - east_h) % 24:02}00Z"
    report = f"{station} {time} 22008KT {seen or 9999} {present} {layers} {air} Q1012"
    return {"metar": f"2026/03/15\n{' '.join(report.split())}\n"}


def place(draw, reach_m):
    return draw.randint(-reach_m, reach_m), draw.randint(-reach_m, reach_m)


def effect_volume(draw, ground_m):
    low_m = draw.choice((-500, -500, ground_m + draw.randint(200, 5000)))
    volume = {"position_m": place(draw, 1500), "radius_m": draw.randint(800, 5000), "low_m": low_m}
    volume["drift"] = False
    volume["high_m"] = max(low_m, ground_m) + draw.randint(500, 3000)
    if draw.random() < 0.4:
        volume["shape"] = draw.choice(("ellipse", "rectangle"))
        volume |= {"across_m": draw.randint(800, 3000), "bearing_deg": draw.randint(0, 180)}
    thickening = {"along": "radius", "at": [0, 1], "values": [300, 3000]}
    return volume | draw.choice(
        (
            {"visibility_m": between(draw, 100, 5000)},
            {"visibility_m": 40_000},
            {"visibility_m": thickening},
            {"rain_mm_h": between(draw, 2, 80)},
            {"rain_mm_h": 0, "snow_mm_h": 0},
            {"snow_mm_h": between(draw, 0.5, 5)},
        )
    )


def random_case(seed):
    draw = random.Random(seed)
    hour = round(draw.uniform(0, 24) if draw.random() < 0.2 else draw.uniform(9.5, 17), 1)
    source = draw.choice(
        (plan, plan, plan, plan, climate, airmass, airmass, metar, metar, stations)
    )
    keys = source(draw, hour) | {"site.seed": draw.randrange(1000)}
    if source is not metar:
        keys |= {"site.start_hour_local": min(hour, 23.9), "site.month": draw.randint(1, 12)}
    if source not in (metar, climate):
        keys["site.latitude_deg"] = draw.choice((-1, 1)) * draw.randint(5, 55)

    land = draw.choice(("flat", "flat", "farmland", "mountains"))
    if land == "mountains":
        keys |= {"terrain.height_map": mountains(), "terrain.height_range_m": (0, 3500)}
        keys["terrain.width_m"] = draw.choice((15_000, 60_000))
    else:
        keys["terrain.kind"] = land
    site_m = round(acron.load_scenario("fair", keys).terrain.land.site_elevation_m)
    if draw.random() < 0.3:
        keys["effect_volumes"] = [effect_volume(draw, site_m) for _ in range(draw.randint(1, 2))]
    if draw.random() < 0.08:
        layer = {"kind": "layer", "position_m": (0, 0), "radii_m": (7000, 5000), "rain_mm_h": 10}
        keys["clouds"] = [layer | {"base_m": site_m + draw.choice((1000, 3500))}]

    rain_mm_h = between(draw, 1, 60) if draw.random() < 0.12 else None
    world = trimmed = begun(keys, rain_mm_h)
    pitch_deg = draw.choice((0, 0, 2, -2, 10, -10, -35, 30))
    camera_m = camera(draw, world, keys)
    if "effect_volumes" in keys:
        volumes = [without_rim(volume, camera_m) for volume in keys["effect_volumes"]]
        trimmed = begun(keys | {"effect_volumes": volumes}, rain_mm_h)
    return Case(keys, rain_mm_h, world, trimmed, camera_m, draw.randrange(360), pitch_deg)


def begun(keys, rain_mm_h):
    world = acron.World(acron.load_scenario("fair", keys))
    world.set_manual_rain(rain_mm_h)
    world.step(40)
    return world


def without_rim(volume, camera_m):
    marked = {key: volume[key] for key in volume.keys() & SHAPE_KEYS} | {"turbulence": 0.987}
    if begun({"effect_volumes": [marked]}, None).sample(camera_m).turbulence == 0.987:
        return volume
    rim_m = RIM * (volume["high_m"] - volume["low_m"])
    heights = {"low_m": volume["low_m"] + rim_m / 2, "high_m": volume["high_m"] - rim_m}
    sides = {key: (1 - RIM) * volume[key] for key in volume.keys() & {"radius_m", "across_m"}}
    return volume | heights | sides


def camera(draw, world, keys):
    """Anywhere from the ground to 15 km, and most often where the weather is."""
    clouds, features = world.snapshot.clouds, keys.get("effect_volumes", keys.get("cells", []))
    x_m, y_m = place(draw, 2500 if features or "clouds" in keys else 15_000)
    ground_m = float(world.terrain.height_m(x_m, y_m))
    heights_m = [ground_m + 25, ground_m + 25, ground_m + draw.uniform(40, 1000)]
    heights_m += [draw.uniform(ground_m, 15_000), draw.uniform(ground_m, 5000)]
    heights_m += [clouds.deck.base_m + draw.uniform(-0.1, 0.8) * clouds.deck.depth_m]
    heights_m += [
        sheet.height_m + draw.uniform(-100, 400) for sheet in clouds.sheets if sheet.cover > 0.3
    ] * 2
    for volume in keys.get("effect_volumes", []):
        heights_m += [draw.uniform(max(volume["low_m"], ground_m), volume["high_m"])] * 4
    return x_m, y_m, round(max(draw.choice(heights_m), ground_m + 25))
