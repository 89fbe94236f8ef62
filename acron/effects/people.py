"""Wind chill, ultraviolet light and hypoxia."""

import math

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.units import FOOT_M
from acron.effects.air import pressure_altitude_m
from acron.effects.limits import checked, plain

# The middle of each range in the FAA's table, by pressure altitude.
_TABLE_M = 1000.0 * FOOT_M * np.array([18, 22, 25, 28, 30, 35, 40, 43])
_TABLE_LOG_S = np.log([1500, 450, 240, 165, 90, 45, 17.5, 10.5])
_HYPOXIA_CLEARS_S = 60.0


@checked
def wind_chill_c(air_c: Values, wind_mps: Values) -> Values:
    """Return the North American wind chill of 2001 (JAG/TTI), for the wind at 10 m.

    Valid up to 10 °C and from 4.8 km/h. Elsewhere it is the air's temperature.
    """
    wind_km_h = 3.6 * wind_mps
    chill_c = 13.12 + 0.6215 * air_c + (0.3965 * air_c - 11.37) * wind_km_h**0.16
    return np.where((air_c <= 10.0) & (wind_km_h >= 4.8), chill_c, air_c)


@checked
def uv_index(
    sun_elevation_deg: Values,
    ozone_du: Values = 300.0,
    altitude_m: Values = 0.0,
    cloud_cover: Values = 0.0,
) -> Values:
    """Return the UV index, 0..13 (Madronich 2007).

    Valid for a sun above 30° and 200 to 400 DU of ozone.

    Each kilometre of altitude adds a tenth, and a full overcast takes away 70%.
    """
    sun_sine = np.maximum(np.sin(np.radians(sun_elevation_deg)), 0.0)
    clear = 12.5 * sun_sine**2.42 * (ozone_du / 300.0) ** -1.23
    return clamp(clear * (1.0 + altitude_m / 10_000.0) * (1.0 - 0.7 * cloud_cover), 0.0, 13.0)


@checked
def useful_consciousness_s(pressure_hpa: Values) -> Values:
    """Return how long a resting person can act without oxygen, by the FAA's table.

    The table starts at a pressure altitude of 18,000 ft (506 hPa). Below it the time is infinite.
    """
    altitude_m = pressure_altitude_m(pressure_hpa)
    return np.exp(np.interp(altitude_m, _TABLE_M, _TABLE_LOG_S, left=math.inf))


class Hypoxia:
    """Exposure to thin air, for one person or an array of them.

    `risk` is the share of useful consciousness that is spent, 0..1. In air that is thick enough,
    it clears with a lag of a minute.
    """

    def __init__(self) -> None:
        self.risk: Values = 0.0

    @checked
    def step(self, dt_s: Values, pressure_hpa: Values) -> None:
        """Breathe air at a steady pressure for so long."""
        limit_s = useful_consciousness_s(pressure_hpa)
        spent = np.minimum(self.risk + dt_s / limit_s, 1.0)
        cleared = self.risk * np.exp(-dt_s / _HYPOXIA_CLEARS_S)
        self.risk = plain(np.where(np.isinf(limit_s), cleared, spent))
