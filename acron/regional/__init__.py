"""Weather over a region: tiles, stations, METAR reports, winds, effect volumes and convection."""

from acron.regional.airmass.settings import AirmassSettings
from acron.regional.airmass.tiles import Tile, TileSky
from acron.regional.effect_volumes.settings import Curve, EffectVolume
from acron.regional.metar.airports import Airport, find_airport
from acron.regional.metar.bulletin import parse_metar, read_bulletin
from acron.regional.metar.fetch import FetchError, fetch_metar
from acron.regional.metar.report import Layer, Report
from acron.regional.stations import Station
from acron.regional.wind.settings import Waypoint, WindSettings

__all__ = [
    "AirmassSettings",
    "Airport",
    "Curve",
    "EffectVolume",
    "FetchError",
    "Layer",
    "Report",
    "Station",
    "Tile",
    "TileSky",
    "Waypoint",
    "WindSettings",
    "fetch_metar",
    "find_airport",
    "parse_metar",
    "read_bulletin",
]
