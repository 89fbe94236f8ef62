"""Engines and wheels. All of these are game indices."""

import reprlib

import numpy as np

from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.interpolation import clamp
from acron.effects.air import STANDARD_DENSITY_KG_M3, density_altitude_m
from acron.effects.ground import is_thawing
from acron.effects.limits import check_shapes, checked

# The friction coefficient, and how fast slip takes it up.
_GRIP = {
    "dry": (0.85, 10.0),
    "wet": (0.55, 8.0),
    "mud": (0.35, 5.0),
    "snow": (0.25, 5.0),
    "ice": (0.1, 5.0),
}
SURFACES = tuple(_GRIP)
_DENSITY_AT_9_KM_KG_M3 = 0.46635


@checked
def engine_power_index(density_kg_m3: Values) -> Values:
    """Return a naturally aspirated engine's power, over that in standard air at sea level."""
    return (density_kg_m3 / STANDARD_DENSITY_KG_M3) ** 1.2


@checked
def turbo_power_index(density_kg_m3: Values) -> Values:
    """Return a turbocharged engine's power: 1 up to a density altitude of 2 km, 0.65 at 9 km.

    Higher still, the turbocharger has no more to give, and power falls as a natural engine's does.
    """
    loss = 0.35 * clamp((density_altitude_m(density_kg_m3) - 2000.0) / 7000.0, 0.0, 1.0)
    return (1.0 - loss) * np.minimum(density_kg_m3 / _DENSITY_AT_9_KM_KG_M3, 1.0) ** 1.2


@checked
def surface_state(
    air_c: Values,
    wetness: Values,
    soil_moisture: Values = 0.0,
    snow_cover: Values = 0.0,
    frost_depth_m: Values = 0.0,
    thaw_depth_m: Values = 0.0,
    paved: Values = False,
) -> Values:
    """Return which of `SURFACES` a wheel meets. Wetness, soil moisture and snow cover are 0..1."""
    wet, freezing = wetness >= 0.3, air_c <= 0.0
    soft = (soil_moisture >= 0.6) & (frost_depth_m == 0.0) | is_thawing(frost_depth_m, thaw_depth_m)
    code = np.maximum(
        np.maximum(1 * wet, 2 * (soft & (paved < 0.5))),
        np.where(snow_cover >= 0.5, 3, 4 * (wet & freezing)),
    )
    return np.array(SURFACES)[code]


@checked
def traction_index(slip: Values, surface: Values = "dry", wheel_load_n: Values = 1.0) -> Values:
    """Return a wheel's pull [N] at a slip of 0..1; with no load given, as a share of the load."""
    names = np.asarray(surface)
    try:
        grips = np.array([_GRIP[name] for name in names.flat]).reshape(*names.shape, 2)
    except (KeyError, TypeError):
        choices = ", ".join(SURFACES)
        raise InputError(
            f"surface should be one of {choices}, not {reprlib.repr(surface)}"
        ) from None
    if names.ndim:
        check_shapes(
            {"slip": np.shape(slip), "surface": names.shape, "wheel_load_n": np.shape(wheel_load_n)}
        )
    return grips[..., 0] * wheel_load_n * -np.expm1(-grips[..., 1] * slip)
