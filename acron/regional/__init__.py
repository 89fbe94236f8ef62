"""Weather over a region: tiles, stations, METAR reports, winds, effect volumes and convection."""

from acron.regional.airmass import AirmassSettings
from acron.regional.airports import Airport, find_airport
from acron.regional.bulletin import parse_metar, read_bulletin
from acron.regional.fetch import FetchError, fetch_metar
from acron.regional.report import Layer, Report
from acron.regional.stations import Station
from acron.regional.tiles import Tile, TileSky
from acron.regional.volumes import Curve, EffectVolume
from acron.regional.wind import Waypoint, WindSettings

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
