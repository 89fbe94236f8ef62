"""The air above the site: its dew point and wet bulb with height."""

import numpy as np

from acron import physics
from acron.core.conditions import Values
from acron.core.curves import clamp, smoothstep
from acron.core.kernels import formula
from acron.physics.air import TROPOPAUSE_M
from acron.site.state import Record

LOWEST_M, HIGHEST_M = -500.0, 100_000.0  # beyond them the air is that of the limit
_SPREAD_CLOSES_C_PER_M = 0.0047  # the standard lapse less that of a mixed layer's dew point
_SPREAD_ALOFT_C = 3.0


@formula
def spread_aloft_c(surface_c: Values, above_site_m: Values) -> Values:
    """Air less dew point outside cloud: it closes with height, to what is usual between clouds."""
    closing_c = surface_c - _SPREAD_CLOSES_C_PER_M * above_site_m
    return np.maximum(closing_c, _SPREAD_ALOFT_C * smoothstep(0.0, 2000.0, above_site_m))


@formula
def open_snow_share(now: Record, site_m: float, site_hpa: Values, z_m: Values) -> Values:
    """Of what falls at heights above the sea, by the wet bulb of the open air there.

    `now` is a `Background` or a `Spot`.
    """
    z_m = clamp(z_m, LOWEST_M, TROPOPAUSE_M)  # all is frozen long before that
    air_c = physics.air_aloft_c(now.open_air_c, site_m, z_m)
    spread_c = spread_aloft_c(now.open_air_c - now.open_dew_point_c, z_m - site_m)
    pressure_hpa = physics.pressure_aloft_hpa(site_hpa, now.open_air_c, site_m, z_m)
    humidity = physics.relative_humidity(air_c, air_c - spread_c)
    return physics.snow_share(
        physics.wet_bulb_c(air_c, humidity, pressure_hpa) + now.wet_bulb_shift_c
    )
