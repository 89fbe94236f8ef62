"""The clear sky's transmittance, multiple-scattering and irradiance LUTs for a given haze."""

import math
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from acron.physics import AIR_SCALE_HEIGHT_M
from acron.render.gpu.textures import bgra
from acron.render.sky import scattering
from acron.render.sky.scattering import (
    Lut,
    ScatteringMedium,
    horizon_sine,
    integrate_scattering,
    look_up,
    lut_axes,
)

_LEAST_HAZE_PER_M = 4e-6
_HAZE_RATIO = 3.0  # between the hazes for which multiple scattering is worked out
_VIEW_ROWS, _VIEW_COLUMNS = 56, 24


@dataclass(frozen=True, eq=False)
class AtmosphereLuts:
    """The LUTs for one haze and one elevation of the ground."""

    air: ScatteringMedium
    diffuse: Lut
    """The sky's irradiance on a level surface."""

    def beam_at(self, height_m: float, sine: float) -> NDArray[np.float64]:
        return np.array(look_up(self.air.transmittance, height_m, sine))

    def diffuse_at(self, height_m: float, sine: float) -> NDArray[np.float64]:
        return np.array(look_up(self.diffuse, height_m, sine))

    @cached_property
    def transmittance_texels(self) -> Lut:
        return bgra(self.air.transmittance)

    def airlight(self, height_m: float, light_sine: float, columns: int = _VIEW_COLUMNS) -> Lut:
        """Return a sky-view LUT, [elevation, azimuth, rgb], of in-scattered radiance over opacity.

        That ratio varies far less than either does.
        """
        horizon = horizon_sine(height_m)
        elevations = lut_axes(1, _VIEW_ROWS)[1]
        elevations[[0, -1]] = -1.0, 1.0  # At the poles every azimuth must agree.
        above = elevations / np.hypot(elevations, 1.0 - np.abs(elevations))
        rays = np.empty((_VIEW_ROWS, 3))
        rays[:] = height_m, 0.0, light_sine
        rays[:, 1] = horizon + above * (1.0 - np.sign(above) * horizon)
        azimuth_cosines = 1.0 - 2.0 * ((np.arange(columns) + 0.5) / columns) ** 2
        radiance, transmittance, _ = integrate_scattering(self.air, rays, azimuth_cosines)
        return (radiance / np.maximum(1.0 - transmittance, 1e-9)[:, None]).astype(np.float32)


_columns_to_space_m = cache(scattering.columns_to_space_m)


def _medium(haze_per_m: float, elevation_m: float, multiple: Lut) -> ScatteringMedium:
    air = scattering.AIR_PER_M * math.exp(-elevation_m / AIR_SCALE_HEIGHT_M)
    haze = scattering.HAZE_COLOUR * haze_per_m
    columns_m, risen = _columns_to_space_m(40, 128)
    per_m = np.array([air, haze, scattering.OZONE_PER_M], np.float32)
    return ScatteringMedium(
        air_per_m=air,
        haze_per_m=haze,
        transmittance=np.exp(-columns_m @ per_m) * risen,
        multiple=multiple,
    )


@lru_cache(maxsize=32)
def _multiple_scattering_luts(haze_level: int, elevation_m: float) -> NDArray[np.float32]:
    """Return the multiple-scattering LUT and the diffuse irradiance LUT."""
    heights_m, light_sines = lut_axes(8, 48)
    sines, weights = np.polynomial.legendre.leggauss(6)
    rays = np.stack(np.meshgrid(heights_m, light_sines, sines, indexing="ij"), -1)[..., [0, 2, 1]]
    rays = np.ascontiguousarray(rays.reshape(-1, 3))
    azimuth_cosines = np.cos((np.arange(3) + 0.5) * math.pi / 3)
    multiple = np.zeros((8, 48, 3), np.float32)
    air = _medium(_LEAST_HAZE_PER_M * _HAZE_RATIO**haze_level, elevation_m, multiple)

    scattered, transmittance, ground = integrate_scattering(air, rays, azimuth_cosines)
    single = (scattered.mean(axis=1) + ground * transmittance).reshape(8, 48, 6, 3)
    # The rest is a geometric series, in the share of light that the air round about returns.
    returned = 0.5 * weights @ (1.0 - transmittance).reshape(8, 48, 6, 3)
    multiple[:] = 0.5 * weights @ single / (1.0 - 0.85 * returned)
    scattered = (
        integrate_scattering(air, rays, azimuth_cosines)[0].mean(axis=1).reshape(8, 48, 6, 3)
    )
    diffuse = 2.0 * math.pi * (weights * np.maximum(sines, 0.0)) @ scattered
    return np.array([multiple, diffuse], np.float32)


@lru_cache(maxsize=2)
def _luts_at_level(level: float, elevation_m: float) -> AtmosphereLuts:
    below, share = math.floor(level), level % 1.0
    low, high = (
        _multiple_scattering_luts(below, elevation_m),
        _multiple_scattering_luts(below + 1, elevation_m),
    )
    multiple, diffuse = low + (high - low) * np.float32(share)
    return AtmosphereLuts(
        air=_medium(_LEAST_HAZE_PER_M * _HAZE_RATIO**level, elevation_m, multiple), diffuse=diffuse
    )


def atmosphere_luts(haze_per_m: float, elevation_m: float) -> AtmosphereLuts:
    """Return the LUTs for a haze: the same object while that stays within about 1%."""
    level = math.log(max(haze_per_m / _LEAST_HAZE_PER_M, 1.0), _HAZE_RATIO)
    return _luts_at_level(round(level, 2), elevation_m)
