"""Radio links: over land at VHF and above, and by the ionosphere at HF."""

import math

import numpy as np

from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.interpolation import clamp, smoothstep
from acron.effects.events import event_draw
from acron.effects.limits import checked
from acron.physics import EARTH_RADIUS_M
from acron.terrain import Terrain

_LIGHT_MPS = 299_792_458.0
_RADIO_EARTH_RADIUS_M = 4.0 / 3.0 * EARTH_RADIUS_M  # standard refraction
_PROFILE_SHARES = np.linspace(0.0, 1.0, 258)[1:-1]
_WEATHER_PATH_M = 10_000.0  # over about this far, the air's effects on a link build up
_FLARE_PERIOD_S = 3600.0
HANDHELD_BUDGET_DB = 147.0  # 5 W into a receiver that needs −110 dBm


@checked
def free_space_loss_db(distance_m: Values, frequency_hz: Values) -> Values:
    """Return Friis's loss between isotropic antennas.

    Valid beyond a few wavelengths; never below 0.
    """
    return 20.0 * np.log10(np.maximum(4.0 * math.pi / _LIGHT_MPS * distance_m * frequency_hz, 1.0))


@checked
def knife_edge_loss_db(
    obstacle_m: Values, before_m: Values, beyond_m: Values, frequency_hz: Values
) -> Values:
    """Return the diffraction loss over a crest so far above the line of sight (ITU-R P.526).

    A crest below the line has a negative height. Valid above 30 MHz.
    """
    return _knife_edge_db(obstacle_m, before_m, beyond_m, frequency_hz)


def _knife_edge_db(
    obstacle_m: Values, before_m: Values, beyond_m: Values, frequency_hz: Values
) -> Values:
    """Return the loss unchecked: under a long or steep path, heights pass a crest's limits."""
    per_m2 = 2.0 * frequency_hz / _LIGHT_MPS * (1.0 / before_m + 1.0 / beyond_m)
    fresnel = obstacle_m * np.sqrt(per_m2)
    return np.maximum(6.9 + 20.0 / math.log(10.0) * np.arcsinh(fresnel - 0.1), 0.0)


@checked
def terrain_loss_db(terrain: Terrain, from_m: Values, to_m: Values, frequency_hz: Values) -> Values:
    """Return the diffraction loss over the worst crest between antennas, with the earth's bulge.

    Each end is a point (x, y, z above the sea) or an (n, 3) array. The path is sampled 256 times.
    """
    if np.shape(from_m)[-1:] != (3,) or np.shape(to_m)[-1:] != (3,):
        raise InputError("from_m and to_m should each be x, y and z, or an (n, 3) array")
    reach_m = (to_m - from_m)[..., None, :]
    path_m = from_m[..., None, :] + reach_m * _PROFILE_SHARES[:, None]
    length_m = np.linalg.norm(reach_m, axis=-1)
    before_m = np.maximum(length_m * _PROFILE_SHARES, 1.0)
    beyond_m = before_m[..., ::-1]
    ground_m = terrain.height_m(path_m[..., 0], path_m[..., 1])
    obstacle_m = ground_m + before_m * beyond_m / (2.0 * _RADIO_EARTH_RADIUS_M) - path_m[..., 2]
    frequency_hz = np.asarray(frequency_hz)[..., None]
    return _knife_edge_db(obstacle_m, before_m, beyond_m, frequency_hz).max(axis=-1)


@checked
def ducting_index(relative_humidity: Values, wind_mps: Values, net_radiation_wm2: Values) -> Values:
    """Return a game index, 0..1, of a surface duct: damp, still air over cooling ground."""
    return (
        smoothstep(0.5, 0.9, relative_humidity)
        * (1.0 - smoothstep(2.0, 6.0, wind_mps))
        * smoothstep(0.0, 40.0, -net_radiation_wm2)
    )


@checked
def path_loss_db(
    distance_m: Values,
    frequency_hz: Values,
    air_c: Values = 15.0,
    relative_humidity: Values = 0.5,
    ducting: Values = 0.0,
    terrain_db: Values = 0.0,
) -> Values:
    """Return the free-space loss plus the terrain's, and two game terms that build over 10 km.

    A full duct gives back up to 10 dB above 30 MHz. Hot, dry air takes up to 6 dB.
    """
    built_up = -np.expm1(-distance_m / _WEATHER_PATH_M)
    gain_db = 10.0 * ducting * smoothstep(10e6, 30e6, frequency_hz)
    hot_and_dry_db = 6.0 * smoothstep(25.0, 45.0, air_c) * (1.0 - relative_humidity)
    loss_db = free_space_loss_db(distance_m, frequency_hz) + built_up * (hot_and_dry_db - gain_db)
    return np.maximum(loss_db, 0.0) + terrain_db


@checked
def link_margin_db(path_loss_db: Values, budget_db: Values = HANDHELD_BUDGET_DB) -> Values:
    """Return what is left of a link's budget. Below 0 the signal is lost.

    The budget is the transmitter's power [dBm] plus both antennas' gains, less the receiver's
    sensitivity [dBm].
    """
    return budget_db - path_loss_db


@checked
def propagation_index(path_loss_db: Values, budget_db: Values = HANDHELD_BUDGET_DB) -> Values:
    """Return a game index: 0.3 with none of the budget left, and 2 with all of it."""
    return 0.3 + 1.7 * np.sqrt(clamp(1.0 - path_loss_db / budget_db, 0.0, 1.0))


@checked
def ionospheric_absorption_index_db(
    frequency_hz: Values,
    sun_elevation_deg: Values,
    sunspots: Values = 100.0,
    flare_db: Values = 0.0,
) -> Values:
    """Return a game index of the D layer's absorption of a sky wave, for 2 to 30 MHz.

    At night it is a twentieth as large.
    """
    ionised = (0.05 + 0.95 * _sunlit(sun_elevation_deg)) * (1.0 + sunspots / 100.0)
    return 0.5 * (3e6 / frequency_hz) ** 2 * ionised + flare_db


@checked
def flare_index_db(
    time_s: Values,
    frequency_hz: Values,
    sun_elevation_deg: Values,
    sunspots: Values = 100.0,
    seed: int = 0,
) -> Values:
    """Return a game index: the absorption that seeded solar flares add, on the sunlit side.

    At 100 sunspots one hour in fifty has a flare. It peaks after 7 minutes, at up to 40 dB at
    3 MHz, and is gone by the end of its hour.
    """
    chance = 0.0002 * sunspots
    draw = event_draw(time_s, "flare", seed, _FLARE_PERIOD_S)
    size = np.maximum(chance - draw, 0.0) / np.maximum(chance, 1e-12)  # no spots, no flare
    through = time_s / _FLARE_PERIOD_S % 1.0
    pulse = 9.0 * through * (9.0 / 8.0 * (1.0 - through)) ** 8
    return 40.0 * size * pulse * (3e6 / frequency_hz) ** 2 * _sunlit(sun_elevation_deg)


def _sunlit(sun_elevation_deg: Values) -> Values:
    return np.maximum(np.sin(np.radians(sun_elevation_deg)), 0.0) ** 0.75
