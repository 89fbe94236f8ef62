"""Heat stress, from the heat balance of a black globe and a wet wick (Liljegren and others 2008).

Valid in open air from about 0 to 55 °C. Wind is at the height of the instruments, about 2 m.
`ghi_wm2` is all the sunshine on level ground, and `direct_share` the beam's part of it.
"""

import math
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.conditions import Values
from acron.core.jit.kernels import formula, ufunc_kernel
from acron.effects.limits import checked
from acron.physics.air import (
    DRY_AIR_J_KG_K,
    ZERO_C_K,
    possible_vapour_hpa,
    saturation_slope_hpa_per_c,
)
from acron.physics.radiation import STEFAN_BOLTZMANN_WM2_K4

_RADIANT_WM2_K4 = 0.95 * STEFAN_BOLTZMANN_WM2_K4  # both instruments have an emissivity of 0.95
_GLOBE_M = 0.0508
_WICK_M = 0.007
_WICK_END_SHARE = 0.25 * _WICK_M / 0.0254  # its end's area over its side's
_GROUND_ALBEDO = 0.45
_STILLEST_MPS = 0.13  # the instruments' own warmth stirs the air about this much
_STRONGEST_BEAM_WM2 = 1361.0
_AIR_J_KG_K = 1004.0
_PRANDTL = 0.737
_TOLERANCE_C = 1e-4
_MOST_ITERATIONS = 50


class _Environment(NamedTuple):
    """The air and radiation that both instruments stand in."""

    air_c: float
    vapour_hpa: float
    pressure_hpa: float
    reynolds_per_m: float
    conductivity_w_m_k: float
    long_wave_wm2: float  # absorbed
    beam_wm2: float  # normal to the sun
    diffuse_wm2: float
    reflected_wm2: float


@formula
def _latent_k(film_c: float) -> float:
    """Return evaporation's equivalent in degrees of convection, per mole fraction of vapour."""
    schmidt = 0.6 * (298.0 / (film_c + ZERO_C_K)) ** 0.58
    return float(0.622 * (2.501e6 - 2370.0 * film_c) / _AIR_J_KG_K * (_PRANDTL / schmidt) ** 0.56)


@formula
def _balance_c(
    environment: _Environment, sunshine_wm2: float, nusselt_per_m: float, wet: bool
) -> float:
    """Return the temperature at which a body sheds what it absorbs, by Newton's method."""
    conductance_wm2_k = nusselt_per_m * environment.conductivity_w_m_k
    body_c = environment.air_c
    for _ in range(_MOST_ITERATIONS):
        body_k = body_c + ZERO_C_K
        saturated_hpa = physics.saturation_vapour_pressure_hpa(body_c)
        latent_k = _latent_k(0.5 * (body_c + environment.air_c)) if wet else 0.0
        # The floor keeps a wick near its boiling point finite.
        k_per_hpa = latent_k / max(
            environment.pressure_hpa - saturated_hpa, 0.5 * environment.pressure_hpa
        )
        carried_k = (
            body_c - environment.air_c + k_per_hpa * (saturated_hpa - environment.vapour_hpa)
        )
        shed_wm2 = _RADIANT_WM2_K4 * body_k**4 + conductance_wm2_k * carried_k
        change_c = (environment.long_wave_wm2 + sunshine_wm2 - shed_wm2) / (
            4.0 * _RADIANT_WM2_K4 * body_k**3
            + conductance_wm2_k * (1.0 + k_per_hpa * saturation_slope_hpa_per_c(body_c))
        )
        body_c += min(change_c, 20.0)  # from cold, a whole step would leap far past the answer
        if abs(change_c) < _TOLERANCE_C:
            break
    return body_c


@formula
def _globe_c(environment: _Environment) -> float:
    sunshine_wm2 = 0.25 * environment.beam_wm2 + 0.5 * (
        environment.diffuse_wm2 + environment.reflected_wm2
    )
    nusselt = 2.0 + 0.6 * math.sqrt(environment.reynolds_per_m * _GLOBE_M) * _PRANDTL ** (1.0 / 3.0)
    return _balance_c(environment, 0.95 * sunshine_wm2, nusselt / _GLOBE_M, False)


@formula
def _wick_c(environment: _Environment, sun_sine: float) -> float:
    facing = math.sqrt(1.0 - sun_sine**2) / math.pi + _WICK_END_SHARE * sun_sine
    diffuse_wm2 = (1.0 + _WICK_END_SHARE) * environment.diffuse_wm2 + environment.reflected_wm2
    nusselt = 0.281 * (environment.reynolds_per_m * _WICK_M) ** 0.6 * _PRANDTL**0.44
    return _balance_c(
        environment, 0.6 * (facing * environment.beam_wm2 + diffuse_wm2), nusselt / _WICK_M, True
    )


@ufunc_kernel
def _wbgt_c(
    air_c: float,
    humidity: float,
    pressure_hpa: float,
    wind_mps: float,
    ghi_wm2: float,
    direct_share: float,
    sun_sine: float,
) -> float:
    air_k = air_c + ZERO_C_K
    viscosity_pa_s = 1.458e-6 * air_k**1.5 / (air_k + 110.4)  # Sutherland
    density_kg_m3 = 100.0 * pressure_hpa / (DRY_AIR_J_KG_K * air_k)
    vapour_hpa = possible_vapour_hpa(air_c, humidity, pressure_hpa)
    sky_emissivity = min(0.575 * vapour_hpa ** (1.0 / 7.0), 1.0)
    # What a low sun cannot have sent as a beam counts as diffuse.
    level_beam_wm2 = min(ghi_wm2 * direct_share, _STRONGEST_BEAM_WM2 * max(sun_sine, 0.0))
    environment = _Environment(
        air_c=air_c,
        vapour_hpa=vapour_hpa,
        pressure_hpa=pressure_hpa,
        reynolds_per_m=max(wind_mps, _STILLEST_MPS) * density_kg_m3 / viscosity_pa_s,
        conductivity_w_m_k=viscosity_pa_s * _AIR_J_KG_K / _PRANDTL,
        long_wave_wm2=_RADIANT_WM2_K4 * air_k**4 * 0.5 * (1.0 + sky_emissivity),
        beam_wm2=level_beam_wm2 / max(sun_sine, 1e-6),
        diffuse_wm2=ghi_wm2 - level_beam_wm2,
        reflected_wm2=_GROUND_ALBEDO * ghi_wm2,
    )
    return 0.7 * _wick_c(environment, sun_sine) + 0.2 * _globe_c(environment) + 0.1 * air_c


@checked
def wbgt_c(
    air_c: Values,
    relative_humidity: Values,
    pressure_hpa: Values,
    wind_2m_mps: Values,
    ghi_wm2: Values,
    direct_share: Values,
    sun_elevation_deg: Values,
) -> Values:
    """Return the wet-bulb globe temperature: 0.7 of the wick's, 0.2 the globe's, 0.1 the air's."""
    sun_sine = np.sin(np.radians(sun_elevation_deg))
    return _wbgt_c(
        air_c, relative_humidity, pressure_hpa, wind_2m_mps, ghi_wm2, direct_share, sun_sine
    )
