"""The sound mix: each sound's volume and playback rate, for given conditions."""

import math
from typing import NamedTuple

from acron.core.conditions import Conditions
from acron.core.interpolation import clamp, smoothstep

SOUND_MPS = 343.0
THUNDER_HEARD_M = 25_000.0
_CLIMB_TONE_MPS, _SINK_TONE_MPS = 0.2, -2.0  # between them a variometer is silent
_TONE_OCTAVES_PER_MPS = 0.2


class SoundLevel(NamedTuple):
    """A sound's volume from 0 to 1, and its playback rate."""

    volume: float
    rate: float = 1.0


def weather_levels(here: Conditions, airspeed_mps: float | None = None) -> dict[str, SoundLevel]:
    """Return the levels of wind and rain, at rest unless an airspeed is given. Snow is silent."""
    wind_mps = math.hypot(*here.wind_mps) if airspeed_mps is None else 0.4 * airspeed_mps
    strength = wind_mps / (wind_mps + 14.0)
    rain_mm_h = float(here.rain_mm_h + 3.0 * here.hail_mm_h)
    return {
        "rumble": SoundLevel(volume=0.9 * strength**1.5, rate=0.7 + 0.8 * strength),
        # An edge's note rises with the speed of the air past it.
        "whistle": SoundLevel(
            volume=0.5 * float(smoothstep(5.0, 35.0, wind_mps)), rate=0.5 + 1.2 * strength
        ),
        "patter": SoundLevel(volume=0.5 * math.sqrt(rain_mm_h / (rain_mm_h + 2.0))),
        "downpour": SoundLevel(volume=0.8 * rain_mm_h / (rain_mm_h + 20.0)),
    }


def variometer_levels(climb_mps: float | None) -> dict[str, SoundLevel]:
    """Return the levels of the beep in lift and the hum in strong sink. None means no glider."""
    climb_mps = float(clamp(climb_mps or 0.0, -5.0, 5.0))
    rate = 2.0 ** (_TONE_OCTAVES_PER_MPS * climb_mps)
    return {
        "beep": SoundLevel(volume=0.22 * (climb_mps > _CLIMB_TONE_MPS), rate=rate),
        "hum": SoundLevel(volume=0.12 * (climb_mps < _SINK_TONE_MPS), rate=0.7 * rate),
    }


def thunder_volume(distance_m: float) -> float:
    """Return thunder's volume. It falls far less than in nature, to fit a loudspeaker's range."""
    return math.sqrt(max(1.0 - distance_m / THUNDER_HEARD_M, 0.0)) / (1.0 + distance_m / 8000.0)
