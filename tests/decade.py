"""Run worlds for years at the ends of the earth, and check that all stays finite and in range.

python tests/decade.py [--years 10] [--place NAME] [--source NAME]
"""

import argparse
import dataclasses
import itertools
import time

import numpy as np

from acron import World, load_scenario
from acron.forecast.run import forecast

YEAR_S = 365.25 * 86_400
PLACES = {
    "north_pole": (90.0, 0.0, 0, 0.0, "polar"),
    "south_pole": (-90.0, 0.0, 12, 2835.0, "polar"),
    "equator": (0.0, 0.0, 0, 0.0, "tropical"),
    "date_line_east": (1.9, -180.0, 14, 0.0, "tropical"),
    "date_line_west": (52.0, 180.0, -12, 0.0, "maritime"),
    "plateau": (32.0, 88.0, 8, 4000.0, "desert"),
}
SOURCES = ("plan", "climate", "airmass")
_SHARE, _RAIN = (0, 1), (0, 300)
RANGES = {
    **dict.fromkeys(("air_c", "day_low_c", "day_high_c", "ambient_air_c"), (-90, 60)),
    **dict.fromkeys(("rain_mm_h", "snow_mm_h", "hail_mm_h", "aloft_mm_h"), _RAIN),
    **dict.fromkeys(("relative_humidity", "cloud_cover", "cloud_transmission"), _SHARE),
    **dict.fromkeys(("wetness", "surface_wetness", "puddles", "snow_cover"), _SHARE),
    **dict.fromkeys(("hail_share", "storm_darkness", "soil_moisture", "deck_cover"), _SHARE),
    **dict.fromkeys(("turbulence", "cloud_density", "sunlight", "direct_share"), _SHARE),
    **dict.fromkeys(("ghi_wm2", "clear_ghi_wm2"), (0, 1500)),
    **dict.fromkeys(("frost_depth_m", "thaw_depth_m"), (0, 20)),
    **dict.fromkeys(("wind_from_deg", "sun_azimuth_deg"), (0, 360)),
    "dew_point_c": (-110, 40),
    "pressure_hpa": (200, 1090),
    "visibility_m": (5, 1e6),
    "wind_mps": (-100, 100),
    "gust_mps": (0, 100),
    "local_hour": (0, 24),
    "sun_elevation_deg": (-90, 90),
    "evaporation_mm_h": (0, 3),
    "net_radiation_wm2": (-300, 1200),
    "surface_film_mm": (0, 5),
    "soil_water_mm": (0, 500),
    "lying_snow_mm": (0, 2000),
    "river_rise_m": (0, 20),
    "cloud_base_m": (0, 10_000),
    "fog_depth_m": (0, 2000),
}


def scenario_at(place, source):
    latitude_deg, longitude_deg, offset_h, elevation_m, climate = PLACES[place]
    keys = {
        "site.latitude_deg": latitude_deg,
        "site.longitude_deg": longitude_deg,
        "site.utc_offset_h": offset_h,
        "terrain.elevation_m": elevation_m,
        "convection": {},
    }
    if source == "climate":
        return load_scenario("fair", keys | {"climate": climate})
    if source == "airmass":
        return load_scenario("fair", keys | {"airmass.warmer_c": -35 if climate == "polar" else 0})
    return load_scenario("storm", keys)


def numbers_of(thing, name=""):
    """Each number or array in nested records, with the name of its field."""
    if dataclasses.is_dataclass(thing):
        thing = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    if hasattr(thing, "_asdict"):
        thing = thing._asdict()
    if isinstance(thing, dict):
        for key, value in thing.items():
            yield from numbers_of(value, key)
    elif isinstance(thing, tuple):
        for value in thing:
            yield from numbers_of(value, name)
    elif isinstance(thing, float | np.ndarray):
        yield name, np.asarray(thing, float)


def faults_of(thing):
    for name, values in numbers_of(thing):
        low, high = RANGES.get(name, (-1e15, 1e15))
        if (wrong := ~((values >= low - 1e-9) & (values <= high + 1e-9))).any():
            yield name, f"{values[wrong].flat[0]:g} is outside {low:g} to {high:g}"


def faults(place, source, years, looks):
    """By name, the first value that is out of range: of every hour, and of some whole moments."""
    scenario, found = scenario_at(place, source), {}
    hourly = forecast(scenario, years * YEAR_S / 3600).columns
    found |= faults_of(dict(hourly))
    if (hourly["dew_point_c"] > hourly["air_c"] + 1e-6).any():
        found["dew_point_c"] = "is above the air's temperature"
    if (np.diff(hourly["rain_total_mm"]) < 0).any():
        found["rain_total_mm"] = "falls"
    if (
        hourly["lying_snow_mm"] - hourly["lying_snow_mm"][0] > hourly["rain_total_mm"] + 1e-6
    ).any():
        found["lying_snow_mm"] = "is more than has fallen"

    world, draw = World(scenario), np.random.default_rng(1)
    for sim_s in np.sort(draw.uniform(0, years * YEAR_S, looks)):
        world.step(sim_s - world.snapshot.site.sim_s)
        x_m, y_m = draw.uniform(-1, 1, (2, 40)) * np.geomspace(1, 5e4, 40)
        z_m = world.terrain.height_m(x_m, y_m) + draw.permutation(np.geomspace(1, 6000, 40))
        now = world.snapshot.around(x_m[-1], y_m[-1])
        sky = now.clouds.deck, now.clouds.sheets, now.clouds.decks_at(x_m, y_m), now.shafts
        places = now.ground(x_m, y_m), world.sample(np.stack([x_m, y_m, z_m], axis=1))
        site = now.site, now.background, now.land, now.to_sun, now.to_moon, now.thermals(0, 0, 5e3)
        for name, why in faults_of((sky, places, site)):
            found.setdefault(name, f"{why} at {now.local_time:%Y-%m-%d %H:%M}")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=float, default=10.0)
    parser.add_argument("--place", choices=PLACES, action="append")
    parser.add_argument("--source", choices=SOURCES, action="append")
    asked, failed = parser.parse_args(), False
    for source, place in itertools.product(asked.source or SOURCES, asked.place or PLACES):
        began_s = time.process_time()
        found = faults(place, source, asked.years, looks=100)
        failed |= bool(found)
        took_s = time.process_time() - began_s
        print(f"{source} at {place}: {found or 'in range'} ({took_s:.0f} s)", flush=True)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
