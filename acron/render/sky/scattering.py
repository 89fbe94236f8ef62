"""Atmospheric scattering, after Hillaire, "A Scalable and Production Ready Sky" (2020).

Heights are above the site's ground, and the light has irradiance 1. LUTs are indexed by the root of
the height and the signed root of the light's sine, as `shaders/acron/light.glsl` reads them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.jit.kernels import fast_kernel, formula
from acron.physics import (
    AIR_EXTINCTION_PER_M,
    AIR_SCALE_HEIGHT_M,
    EARTH_RADIUS_M,
    HAZE_SCALE_HEIGHT_M,
)

Lut = NDArray[np.float32]

TOP_M = 80_000.0
_WAVELENGTHS = np.array([665.0, 545.0, 458.0]) / 550.0
AIR_PER_M = AIR_EXTINCTION_PER_M * _WAVELENGTHS**-4.05
HAZE_COLOUR = _WAVELENGTHS**-0.9  # Ångström's law
OZONE_PER_M = np.array([1.9e-6, 1.6e-6, 0.13e-6])  # at the peak of the layer
GROUND_ALBEDO = np.array([0.12, 0.135, 0.085])
_EARTH_ALBEDO = 0.3  # What lights the air from below is land and cloud together.
_HAZE_ALBEDO = 0.92
_STEPS = 20


class ScatteringMedium(NamedTuple):
    """The extinctions at the ground, and the LUTs that follow from them."""

    air_per_m: NDArray[np.float64]
    haze_per_m: NDArray[np.float64]
    transmittance: Lut
    multiple: Lut
    """The mean radiance from all sides, of light that has been scattered before."""


@formula
def _densities(height_m: float) -> tuple[float, float, float]:
    """Return the relative densities of air, haze and ozone."""
    ozone = np.maximum(1.0 - np.abs(height_m - 25_000.0) / 15_000.0, 0.0)
    return np.exp(-height_m / AIR_SCALE_HEIGHT_M), np.exp(-height_m / HAZE_SCALE_HEIGHT_M), ozone


def lut_axes(rows: int, columns: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the heights and sines at a LUT's texel centres."""
    roots = (np.arange(columns) + 0.5) / columns * 2.0 - 1.0
    return TOP_M * ((np.arange(rows) + 0.5) / rows) ** 2, roots * np.abs(roots)


def horizon_sine(height_m: float) -> float:
    return -math.sqrt(max(1.0 - (EARTH_RADIUS_M / (EARTH_RADIUS_M + height_m)) ** 2, 0.0))


def columns_to_space_m(rows: int, columns: int) -> tuple[Lut, Lut]:
    """Return the metres of air, haze and ozone toward the light, and its disc's risen share."""
    heights_m, sines = lut_axes(rows, columns)
    horizons = np.array([[horizon_sine(height_m)] for height_m in heights_m])
    risen = np.clip((sines - horizons) / 0.012 + 0.8, 0.0, 1.0)
    radius_m = EARTH_RADIUS_M + heights_m[:, None, None]
    along_m = radius_m * np.maximum(sines, horizons)[..., None]
    length_m = np.sqrt(along_m**2 + (EARTH_RADIUS_M + TOP_M) ** 2 - radius_m**2) - along_m
    shares = (np.arange(32) + 0.5) / 32
    t_m = length_m * shares**2
    path_m = np.sqrt(radius_m**2 + t_m * (t_m + 2.0 * along_m)) - EARTH_RADIUS_M
    steps_m = length_m * shares / 16
    sums_m = [(density * steps_m).sum(axis=-1) for density in _densities(path_m.astype(np.float32))]
    return np.stack(sums_m, axis=-1).astype(np.float32), risen.astype(np.float32)[..., None]


@fast_kernel
def look_up(table: Lut, height_m: float, sine: float) -> tuple[float, float, float]:
    """Sample a LUT bilinearly."""
    rows, columns = table.shape[:2]
    y = min(max(math.sqrt(max(height_m, 0.0) / TOP_M) * rows - 0.5, 0.0), rows - 1.001)
    x = (0.5 + 0.5 * math.copysign(math.sqrt(abs(sine)), sine)) * columns - 0.5
    x = min(max(x, 0.0), columns - 1.001)
    j, i = int(y), int(x)
    red = green = blue = 0.0
    for b in (j, j + 1):
        for a in (i, i + 1):
            weight = (1.0 - abs(y - b)) * (1.0 - abs(x - a))
            red += weight * table[b, a, 0]
            green += weight * table[b, a, 1]
            blue += weight * table[b, a, 2]
    return red, green, blue


@formula
def haze_phase(cosine: float) -> float:
    """Return haze's phase function per steradian: Henyey-Greenstein lobes for aureole and rest."""
    phase = 0.0
    for share, g in ((0.45, 0.82), (0.55, 0.42)):
        spread = 1.0 + g * g - 2.0 * g * cosine
        phase += share * (1.0 - g * g) / (spread * np.sqrt(spread))
    return phase / (4.0 * math.pi)


@fast_kernel
def integrate_scattering(
    air: ScatteringMedium, rays: NDArray[np.float64], azimuth_cosines: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Ray march the atmosphere.

    Return the in-scattered radiance [ray, azimuth, rgb], the transmittance [ray, rgb] and the
    ground's radiance. A ray is its height, its sine and the light's sine. Azimuths are from the
    light's.
    """
    radiance = np.zeros((len(rays), len(azimuth_cosines), 3))
    transmittance, ground = np.ones((len(rays), 3)), np.zeros((len(rays), 3))
    cosines, phases = np.empty(len(azimuth_cosines)), np.empty((len(azimuth_cosines), 2))
    from_air, from_haze = np.empty(3), np.empty(3)
    for ray in range(len(rays)):
        radius_m, sine, light_sine = EARTH_RADIUS_M + rays[ray, 0], rays[ray, 1], rays[ray, 2]
        along_m = radius_m * sine
        inside_m2 = along_m**2 + EARTH_RADIUS_M**2 - radius_m**2
        lands = sine < 0.0 and inside_m2 > 0.0
        if lands:
            length_m = -along_m - math.sqrt(inside_m2)
        else:
            length_m = math.sqrt(inside_m2 + TOP_M * (2.0 * EARTH_RADIUS_M + TOP_M)) - along_m
        level = math.sqrt(max((1.0 - sine**2) * (1.0 - light_sine**2), 0.0))
        for azimuth in range(len(azimuth_cosines)):
            cosine = cosines[azimuth] = sine * light_sine + level * azimuth_cosines[azimuth]
            phases[azimuth, 0] = 3.0 / (16.0 * math.pi) * (1.0 + cosine * cosine)
            phases[azimuth, 1] = haze_phase(cosine)

        for step in range(_STEPS):
            # Steps are shortest where the air is thickest.
            share = (step + 0.5) / _STEPS
            t_m = length_m * (1.0 - (1.0 - share) ** 2 if lands else share**2)
            step_m = length_m * 2.0 * (1.0 - share if lands else share) / _STEPS
            here_m = math.sqrt(radius_m**2 + t_m * (t_m + 2.0 * along_m))
            height_m = here_m - EARTH_RADIUS_M
            air_density, haze_density, ozone = _densities(height_m)
            for c in range(3):
                from_air[c], from_haze[c] = (
                    air.air_per_m[c] * air_density,
                    air.haze_per_m[c] * haze_density,
                )
                per_m = from_air[c] + from_haze[c] + OZONE_PER_M[c] * ozone + 1e-12
                kept = math.exp(-per_m * step_m)
                path_m = transmittance[ray, c] * (1.0 - kept) / per_m
                from_air[c] *= path_m
                from_haze[c] *= path_m * _HAZE_ALBEDO
                transmittance[ray, c] *= kept
            for azimuth in range(len(azimuth_cosines)):
                local_sine = (radius_m * light_sine + t_m * cosines[azimuth]) / here_m
                beam = look_up(air.transmittance, height_m, local_sine)
                diffuse = look_up(air.multiple, height_m, local_sine)
                for c in range(3):
                    single = from_air[c] * phases[azimuth, 0] + from_haze[c] * phases[azimuth, 1]
                    scattering = from_air[c] + from_haze[c]
                    radiance[ray, azimuth, c] += single * beam[c] + scattering * diffuse[c]
        if lands:
            beam = look_up(air.transmittance, 0.0, light_sine)
            for c in range(3):
                ground[ray, c] = _EARTH_ALBEDO * beam[c] * max(light_sine, 0.0) / math.pi
    return radiance, transmittance, ground
