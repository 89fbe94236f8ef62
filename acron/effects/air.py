"""The air's humidity, density, evaporation and turbulence.

Humidity is 0..1 over liquid water. Valid from −60 to 55 °C and from the sea to 20 km.
"""

import numpy as np

from acron import physics
from acron.core.conditions import Values
from acron.core.jit.kernels import ufunc_kernel
from acron.effects.limits import checked
from acron.physics.air import (
    DRY_AIR_J_KG_K,
    GRAVITY_MPS2,
    LAPSE_C_PER_M,
    STANDARD_AIR_C,
    STANDARD_PRESSURE_HPA,
    TROPOPAUSE_M,
    ZERO_C_K,
    saturation_slope_hpa_per_c,
)
from acron.physics.radiation import PSYCHROMETRIC_PER_C

STANDARD_DENSITY_KG_M3 = 1.225
TURBULENCE_CLASSES = ("nil", "light", "moderate", "severe")

_STANDARD_K = STANDARD_AIR_C + ZERO_C_K
_TROPOPAUSE_K = _STANDARD_K - LAPSE_C_PER_M * TROPOPAUSE_M
_PRESSURE_EXPONENT = GRAVITY_MPS2 / (DRY_AIR_J_KG_K * LAPSE_C_PER_M)
_MJ_H_PER_W = 3600.0 / 1e6
_compiled_wet_bulb_c = ufunc_kernel(physics.wet_bulb_c)

saturation_vapour_pressure_hpa = checked(physics.saturation_vapour_pressure_hpa)
virtual_temperature_k = checked(physics.virtual_temperature_k)
air_density = checked(physics.air_density)


@checked
def saturation_vapour_pressure_ice_hpa(air_c: Values) -> Values:
    """Return the saturation vapour pressure over ice (Buck 1996). Valid from −80 to 0 °C."""
    return 6.1115 * np.exp((23.036 - air_c / 333.7) * air_c / (279.82 + air_c))


@checked
def vapour_pressure_hpa(air_c: Values, relative_humidity: Values) -> Values:
    """Return the partial pressure of the air's water vapour."""
    return relative_humidity * physics.saturation_vapour_pressure_hpa(air_c)


@checked
def wet_bulb_c(air_c: Values, relative_humidity: Values, pressure_hpa: Values) -> Values:
    """Return the psychrometric wet-bulb temperature, over liquid water at all temperatures."""
    # Compiled, one value is several times faster. On arrays numpy's vector exponential wins.
    solve = physics.wet_bulb_c if isinstance(air_c, np.ndarray) else _compiled_wet_bulb_c
    return solve(air_c, relative_humidity, pressure_hpa)


@checked
def wet_bulb_stull_c(air_c: Values, relative_humidity: Values) -> Values:
    """Return the wet-bulb temperature by Stull's (2011) fit.

    Valid at sea level, from −20 to 50 °C and 5 to 99% humidity.
    """
    percent = 100.0 * relative_humidity
    return (
        air_c * np.arctan(0.151977 * np.sqrt(percent + 8.313659))
        + np.arctan(air_c + percent)
        - np.arctan(percent - 1.676331)
        + 0.00391838 * percent**1.5 * np.arctan(0.023101 * percent)
        - 4.686035
    )


@checked
def lapse_c(climb_m: Values) -> Values:
    """Return the change of temperature over a climb in the standard atmosphere, below 11 km."""
    return -LAPSE_C_PER_M * climb_m


@checked
def pressure_altitude_m(pressure_hpa: Values) -> Values:
    """Return the height at which the ICAO standard atmosphere has this pressure, up to 20 km."""
    return _standard_altitude_m(pressure_hpa / STANDARD_PRESSURE_HPA, _PRESSURE_EXPONENT)


@checked
def density_altitude_m(density_kg_m3: Values) -> Values:
    """Return the height at which the ICAO standard atmosphere has this density, up to 20 km."""
    return _standard_altitude_m(density_kg_m3 / STANDARD_DENSITY_KG_M3, _PRESSURE_EXPONENT - 1.0)


def _standard_altitude_m(ratio: Values, exponent: float) -> Values:
    """Return the altitude of a ratio to sea level that goes as a power of temperature to 11 km."""
    lapsing = np.maximum(ratio, (_TROPOPAUSE_K / _STANDARD_K) ** exponent)
    lapsing_m = _STANDARD_K / LAPSE_C_PER_M * (1.0 - lapsing ** (1.0 / exponent))
    return lapsing_m + DRY_AIR_J_KG_K * _TROPOPAUSE_K / GRAVITY_MPS2 * np.log(lapsing / ratio)


@checked
def penman_monteith_mm_h(
    air_c: Values,
    relative_humidity: Values,
    pressure_hpa: Values,
    wind_2m_mps: Values,
    net_radiation_wm2: Values,
    soil_heat_wm2: Values = None,
) -> Values:
    """Return the evaporation from well-watered grass (FAO-56, hourly form). Below 0 it is dew.

    The heat that goes into the soil defaults to a tenth of a gain of radiation and half of a loss.
    """
    if soil_heat_wm2 is None:
        soil_heat_wm2 = np.minimum(0.1 * net_radiation_wm2, 0.5 * net_radiation_wm2)
    slope_kpa = 0.1 * saturation_slope_hpa_per_c(air_c)
    psychrometric_kpa = 0.1 * PSYCHROMETRIC_PER_C * pressure_hpa
    deficit_kpa = 0.1 * physics.saturation_vapour_pressure_hpa(air_c) * (1.0 - relative_humidity)
    radiative = 0.408 * slope_kpa * (net_radiation_wm2 - soil_heat_wm2) * _MJ_H_PER_W
    aerodynamic = psychrometric_kpa * 37.0 / (air_c + ZERO_C_K) * wind_2m_mps * deficit_kpa
    return (radiative + aerodynamic) / (slope_kpa + psychrometric_kpa * (1.0 + 0.34 * wind_2m_mps))


@checked
def edr_index(turbulence: Values) -> Values:
    """Return a game index: turbulence of 0..1 scaled as an eddy dissipation rate [m^⅔/s]."""
    return 0.7 * turbulence


@checked
def turbulence_class(edr: Values) -> Values:
    """Return one of `TURBULENCE_CLASSES` for an eddy dissipation rate [m^⅔/s] (ICAO Annex 3)."""
    return np.array(TURBULENCE_CLASSES)[1 * (edr > 0.1) + (edr >= 0.2) + (edr >= 0.45)]
