"""Sunshine under cloud, the surface's radiation balance, and the evaporation that it drives."""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.jit.kernels import formula
from acron.physics.air import (
    ZERO_C_K,
    saturation_slope_hpa_per_c,
    saturation_vapour_pressure_hpa,
)

STEFAN_BOLTZMANN_WM2_K4 = 5.670374e-8
CLEAR_BEAM_SHARE = 0.85  # of the sunshine under a clear sky
FORWARD_SCATTER_DEPTH = 7.5  # the optical depth at which forward scattering falls to 1 / e
_GRASS_ALBEDO = 0.23
_LATENT_HEAT_J_KG = 2.45e6
PSYCHROMETRIC_PER_C = 0.000665  # times the pressure


@formula
def clear_sky_ghi(elevation_deg: Values) -> Values:
    """Return the clear-sky global horizontal irradiance [W/m²] (Haurwitz 1945); 0 at night."""
    return clear_sky_ghi_by_sine(np.sin(np.radians(elevation_deg)))


@formula
def clear_sky_ghi_by_sine(sun_sine: Values) -> Values:
    """Return `clear_sky_ghi` from the sine of the sun's elevation."""
    cos_zenith = np.maximum(sun_sine, 0.0)
    return 1098.0 * cos_zenith * np.exp(-0.057 / np.maximum(cos_zenith, 1e-3))


@formula
def random_overlap(first: Values, second: Values) -> Values:
    """Combine two fractions of 0..1, such as layers' covers, that overlap at random."""
    return first + (1.0 - first) * second


@formula
def cloud_transmission(cover: Values) -> Values:
    """Return the share of clear-sky irradiance under a cover of 0..1 (Kasten and Czeplak 1980)."""
    return 1.0 - 0.75 * clamp(cover, 0.0, 1.0) ** 3.4


@formula
def net_radiation_wm2(ghi_wm2: Values, air_c: Values, dew_point_c: Values, cover: Values) -> Values:
    """Return the sunshine absorbed by grass less its long-wave loss (FAO-56, equations 38, 39).

    Cover stands in for FAO's relative sunshine, which has no value at night.
    """
    vapour_kpa = 0.1 * saturation_vapour_pressure_hpa(dew_point_c)
    net_emissivity = np.maximum(0.34 - 0.14 * np.sqrt(vapour_kpa), 0.02)
    loss_wm2 = STEFAN_BOLTZMANN_WM2_K4 * (air_c + ZERO_C_K) ** 4 * net_emissivity
    return (1.0 - _GRASS_ALBEDO) * ghi_wm2 - loss_wm2 * (1.0 - 0.9 * cover)


@formula
def priestley_taylor_mm_h(
    net_radiation_wm2: Values, air_c: Values, pressure_hpa: Values = 1000.0
) -> Values:
    """Return the potential evaporation (Priestley and Taylor 1972, FAO-56 constants); no dew."""
    available_wm2 = 0.9 * np.maximum(net_radiation_wm2, 0.0)  # a tenth heats the soil
    slope = saturation_slope_hpa_per_c(air_c)
    share = 1.26 * slope / (slope + PSYCHROMETRIC_PER_C * pressure_hpa)
    return share * available_wm2 * 3600.0 / _LATENT_HEAT_J_KG


@formula
def wind_drying_mm_h(
    air_c: Values, relative_humidity: Values, wind_2m_mps: Values, pressure_hpa: Values
) -> Values:
    """Return the evaporation by dry, moving air alone: the aerodynamic term of Penman (1948)."""
    deficit_hpa = saturation_vapour_pressure_hpa(air_c) * (1.0 - relative_humidity)
    psychrometric = PSYCHROMETRIC_PER_C * pressure_hpa
    share = psychrometric / (saturation_slope_hpa_per_c(air_c) + psychrometric)
    return share * 0.26 * (1.0 + 0.54 * wind_2m_mps) * deficit_hpa / 24.0
