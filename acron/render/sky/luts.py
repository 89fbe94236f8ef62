"""The clear sky's tables for a given haze, and the view of it from the camera."""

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
    look_up,
    table_axes,
    trace,
)

_LEAST_HAZE_PER_M = 4e-6
_HAZE_RATIO = 3.0  # between the hazes for which multiple scattering is worked out
_VIEW_ROWS, _VIEW_COLUMNS = 56, 24


@dataclass(frozen=True, eq=False)
class AtmosphereLuts:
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
        """[rise, turn, rgb]: scattered radiance over opacity, which varies far less than either."""
        horizon = horizon_sine(height_m)
        rises = table_axes(1, _VIEW_ROWS)[1]
        rises[[0, -1]] = -1.0, 1.0  # At the poles every azimuth must agree.
        above = rises / np.hypot(rises, 1.0 - np.abs(rises))
        rays = np.empty((_VIEW_ROWS, 3))
        rays[:] = height_m, 0.0, light_sine
        rays[:, 1] = horizon + above * (1.0 - np.sign(above) * horizon)
        turns = 1.0 - 2.0 * ((np.arange(columns) + 0.5) / columns) ** 2
        radiance, through, _ = trace(self.air, rays, turns)
        return (radiance / np.maximum(1.0 - through, 1e-9)[:, None]).astype(np.float32)


_columns_to_space_m = cache(scattering.columns_to_space_m)


def _air(haze_per_m: float, elevation_m: float, multiple: Lut) -> ScatteringMedium:
    air = scattering.AIR_PER_M * math.exp(-elevation_m / AIR_SCALE_HEIGHT_M)
    haze = scattering.HAZE_COLOUR * haze_per_m
    columns_m, risen = _columns_to_space_m(40, 128)
    per_m = np.array([air, haze, scattering.OZONE_PER_M], np.float32)
    return ScatteringMedium(air, haze, np.exp(-columns_m @ per_m) * risen, multiple)


@lru_cache(maxsize=32)
def _scattered_tables(haze_level: int, elevation_m: float) -> NDArray[np.float32]:
    """Multiple scattering and diffuse irradiance, by a few rounds that each add an order."""
    heights_m, light_sines = table_axes(8, 48)
    sines, weights = np.polynomial.legendre.leggauss(6)
    rays = np.stack(np.meshgrid(heights_m, light_sines, sines, indexing="ij"), -1)[..., [0, 2, 1]]
    rays = np.ascontiguousarray(rays.reshape(-1, 3))
    turns = np.cos((np.arange(3) + 0.5) * math.pi / 3)
    multiple = np.zeros((8, 48, 3), np.float32)
    air = _air(_LEAST_HAZE_PER_M * _HAZE_RATIO**haze_level, elevation_m, multiple)

    scattered, through, ground = trace(air, rays, turns)
    once = (scattered.mean(axis=1) + ground * through).reshape(8, 48, 6, 3)
    # The rest is a geometric series, in the share of light that the air round about returns.
    returned = 0.5 * weights @ (1.0 - through).reshape(8, 48, 6, 3)
    multiple[:] = 0.5 * weights @ once / (1.0 - 0.85 * returned)
    scattered = trace(air, rays, turns)[0].mean(axis=1).reshape(8, 48, 6, 3)
    diffuse = 2.0 * math.pi * (weights * np.maximum(sines, 0.0)) @ scattered
    return np.array([multiple, diffuse], np.float32)


@lru_cache(maxsize=2)
def _sky(level: float, elevation_m: float) -> AtmosphereLuts:
    below, share = math.floor(level), level % 1.0
    low, high = _scattered_tables(below, elevation_m), _scattered_tables(below + 1, elevation_m)
    multiple, diffuse = low + (high - low) * np.float32(share)
    return AtmosphereLuts(
        _air(_LEAST_HAZE_PER_M * _HAZE_RATIO**level, elevation_m, multiple), diffuse
    )


def sky_for(haze_per_m: float, elevation_m: float) -> AtmosphereLuts:
    """The same object for as long as the haze stays within about 1%."""
    level = math.log(max(haze_per_m / _LEAST_HAZE_PER_M, 1.0), _HAZE_RATIO)
    return _sky(round(level, 2), elevation_m)
