"""Moist air: humidity, density, and the standard lapse, by which readings are reduced.

Humidity is 0..1 and over liquid water. Valid from −60 to 55 °C.
"""

import numpy as np

from acron.core.conditions import Values
from acron.core.jit.kernels import formula

ZERO_C_K = 273.15
DRY_AIR_J_KG_K = 287.05287
GRAVITY_MPS2 = 9.80665
LAPSE_C_PER_M = 0.0065
TROPOPAUSE_M = 11_000.0
STANDARD_PRESSURE_HPA = 1013.25
STANDARD_AIR_C = 15.0


@formula
def saturation_vapour_pressure_hpa(air_c: Values) -> Values:
    """Return the saturation vapour pressure over liquid water (Buck 1996)."""
    return 6.1121 * np.exp((18.678 - air_c / 234.5) * air_c / (257.14 + air_c))


@formula
def saturation_slope_hpa_per_c(air_c: Values) -> Values:
    """Return the slope of the saturation curve, in Tetens's form (FAO-56, equation 13)."""
    return 4098.0 * 6.108 * np.exp(17.27 * air_c / (air_c + 237.3)) / (air_c + 237.3) ** 2


@formula
def relative_humidity(air_c: Values, dew_point_c: Values) -> Values:
    """Return the relative humidity, by the Magnus formula (Alduchov and Eskridge 1996).

    The dew point is capped at the air's temperature.
    """
    dew_c = np.minimum(dew_point_c, air_c)
    return np.exp(17.625 * (dew_c / (243.04 + dew_c) - air_c / (243.04 + air_c)))


@formula
def dew_point_of_vapour_c(vapour_hpa: Values) -> Values:
    """Return the dew point of a vapour pressure, by the inverse of the Magnus formula."""
    log_ratio = np.log(vapour_hpa / 6.1094)
    return 243.04 * log_ratio / (17.625 - log_ratio)


@formula
def possible_vapour_hpa(air_c: Values, relative_humidity: Values, pressure_hpa: Values) -> Values:
    """Return the vapour pressure, capped at the total pressure, as hot, thin air needs."""
    return np.minimum(relative_humidity * saturation_vapour_pressure_hpa(air_c), pressure_hpa)


@formula
def wet_bulb_c(air_c: Values, relative_humidity: Values, pressure_hpa: Values) -> Values:
    """Return the wet-bulb temperature over liquid water.

    This solves the psychrometric equation by Newton's method.
    """
    vapour_hpa = possible_vapour_hpa(air_c, relative_humidity, pressure_hpa)
    wet_c = air_c + 0.0 * vapour_hpa
    for _ in range(7):  # the residual is convex, so steps from the dry bulb never overshoot
        saturated_hpa = saturation_vapour_pressure_hpa(wet_c)
        # Heat capacity of moist air over latent heat, with the vapour's share of the pressure.
        hpa_per_c = (
            (1.006 * (pressure_hpa - vapour_hpa) / 0.622 + 1.86 * vapour_hpa)
            * (1.0 - np.minimum(saturated_hpa / pressure_hpa, 0.5))
            / (2501.0 - 2.326 * wet_c)
        )
        residual_hpa = saturated_hpa - vapour_hpa - hpa_per_c * (air_c - wet_c)
        wet_c = wet_c - residual_hpa / (saturation_slope_hpa_per_c(wet_c) + hpa_per_c)
    return wet_c


@formula
def virtual_temperature_k(air_c: Values, relative_humidity: Values, pressure_hpa: Values) -> Values:
    """Return the virtual temperature: that at which dry air would be as dense."""
    vapour_hpa = possible_vapour_hpa(air_c, relative_humidity, pressure_hpa)
    return (air_c + ZERO_C_K) / (1.0 - 0.37802 * vapour_hpa / pressure_hpa)


@formula
def air_density(air_c: Values, relative_humidity: Values, pressure_hpa: Values) -> Values:
    """Return the density of moist air [kg/m³], as an ideal gas."""
    virtual_k = virtual_temperature_k(air_c, relative_humidity, pressure_hpa)
    return 100.0 * pressure_hpa / (DRY_AIR_J_KG_K * virtual_k)


@formula
def condensation_level_m(air_c: Values, dew_point_c: Values) -> Values:
    """Return the lifting condensation level over the air, by Espy's rule: within 3% if warm."""
    return 125.0 * np.maximum(air_c - dew_point_c, 0.0)


@formula
def air_aloft_c(air_c: Values, from_m: Values, to_m: Values) -> Values:
    """Return the temperature at another altitude: the standard lapse, and level above 11 km."""
    return air_c - LAPSE_C_PER_M * (np.minimum(to_m, TROPOPAUSE_M) - from_m)


@formula
def freezing_level_m(air_c: Values, from_m: Values) -> Values:
    """Return the altitude at which `air_aloft_c` gives 0 °C. In a frost it is below `from_m`."""
    return from_m + air_c / LAPSE_C_PER_M


@formula
def pressure_aloft_hpa(pressure_hpa: Values, air_c: Values, from_m: Values, to_m: Values) -> Values:
    """Return the hydrostatic pressure in the air of `air_aloft_c`. `from_m` lies below 11 km."""
    aloft_k = air_aloft_c(air_c, from_m, to_m) + ZERO_C_K
    kelvin_per_m = GRAVITY_MPS2 / DRY_AIR_J_KG_K
    lapsing = (aloft_k / (air_c + ZERO_C_K)) ** (kelvin_per_m / LAPSE_C_PER_M)
    isothermal = np.exp(-kelvin_per_m * np.maximum(to_m - TROPOPAUSE_M, 0.0) / aloft_k)
    return pressure_hpa * lapsing * isothermal
