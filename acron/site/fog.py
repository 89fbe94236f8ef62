"""Radiation fog, for the site and for tiles alike. Fogginess runs from 0 to 1."""

import math

from acron import physics
from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import formula

_THICKEST_PER_M = physics.KOSCHMIEDER / 150.0
_LEAST_HUMIDITY = 0.87


@formula
def most_fogginess(wind_mps: float, cover: float) -> float:
    """Return the limit on fog: wind mixes the cold air away, and cloud keeps the ground warm."""
    return float((1.0 - smoothstep(1.0, 2.2, wind_mps)) * (1.0 - smoothstep(0.35, 0.8, cover)))


@formula
def radiation_fogginess(
    humidity: float, wind_mps: float, cover: float, sun_elevation_deg: float
) -> float:
    """Return the equilibrium fogginess. Fog needs humid, still air, a clear sky and no sun."""
    if humidity <= _LEAST_HUMIDITY:
        return 0.0
    return float(
        smoothstep(_LEAST_HUMIDITY, 0.95, humidity)
        * most_fogginess(wind_mps, cover)
        * (1.0 - smoothstep(4.0, 16.0, sun_elevation_deg))
    )


@formula
def fog_extinction_per_m(fogginess: float) -> float:
    return _THICKEST_PER_M * fogginess**2


@formula
def fogginess_of(fog_per_m: float) -> float:
    return min(math.sqrt(fog_per_m / _THICKEST_PER_M), 1.0)


@formula
def fog_depth_m(fogginess: float) -> float:
    return float(mix(30.0, 110.0, fogginess))


@formula
def fog_saturation(fogginess: float) -> float:
    """Return the share of the dew-point spread that fog closes."""
    return float(smoothstep(0.1, 0.5, fogginess))


@formula
def undispersed_per_m(fog_per_m: float, wind_mps: float, cover: float) -> float:
    """Return what is left of a tile's fog under a wind and a cover that commands may have set."""
    return min(fog_per_m, fog_extinction_per_m(most_fogginess(wind_mps, cover)))
