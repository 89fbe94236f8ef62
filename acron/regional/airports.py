"""Where a station is, from the airportsdata package."""

from functools import cache
from typing import NamedTuple

from acron.core.units import FOOT_M


class Airport(NamedTuple):
    name: str
    latitude_deg: float
    longitude_deg: float
    elevation_m: float
    time_zone: str  # an IANA name; empty where there is none


def find_airport(station: str) -> Airport | None:
    """The airport with this ICAO code, if it is listed."""
    return _airports().get(station.upper())


@cache
def _airports() -> dict[str, Airport]:
    import airportsdata

    return {
        code: Airport(row["name"], row["lat"], row["lon"], FOOT_M * row["elevation"], row["tz"])
        for code, row in airportsdata.load().items()
    }
