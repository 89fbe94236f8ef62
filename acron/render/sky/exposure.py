"""Auto-exposure, metered from the simulated light round the camera and not from the picture."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Deck

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_NOON_WM2 = 1000.0
_NOON_EXPOSURE = 0.004
_ADAPTATION = 0.72  # The eye makes up for dim light only in part, so dusk and storms look dark.
_MOST_EXPOSURE = 1500 * _NOON_EXPOSURE


class MeteringInputs(NamedTuple):
    """The light and the cloud round the camera."""

    deck: Deck
    above: float
    """The camera's height through the deck: 0 under it, 1 over it."""
    daylight: float
    snow_cover: float
    cloud_density: float
    optical_depth: float
    """The cloud's optical depth toward the key light."""
    beam_share: float
    light_sine: float
    high_beam_wm2: NDArray[np.float64]
    """The beam's irradiance on the clouds in view."""
    ambient_wm2: NDArray[np.float64]


def metered_exposure(inputs: MeteringInputs) -> tuple[float, float]:
    """Return the exposure, and the share of scotopic (night) vision."""
    deck, above, depth = inputs.deck, inputs.above, inputs.optical_depth
    # Exposure follows the light round about, not each passing shadow. Looking at sunlit cloud
    # from the side, the eye meets more of a low sun than level ground does.
    sunlit = max((1.0 - deck.cover**3) * inputs.daylight**2, inputs.beam_share)
    # Cumulus turns its sides to a low sun; a sheet cannot.
    brightness = 1.35 - 0.7 * deck.stratiform
    open_sky = sunlit * (1.0 - above) + brightness * above / (1.0 + 0.004 * depth)
    facing = (0.45 + 0.4 * max(inputs.light_sine, 0.0)) * open_sky
    metered_wm2 = float(_LUMINANCE @ (inputs.high_beam_wm2 * facing + 2.0 * inputs.ambient_wm2))
    metered_wm2 *= 1.0 - 0.82 * min(5.0 * inputs.cloud_density, 1.0) * depth / (depth + 12.0)

    exposure = min(_NOON_EXPOSURE * (_NOON_WM2 / metered_wm2) ** _ADAPTATION, _MOST_EXPOSURE)
    exposure *= (inputs.daylight + (1.0 - inputs.daylight) * above) ** 0.3
    exposure *= 1.0 + 0.45 * inputs.snow_cover * deck.cover  # or snow would come out grey
    return exposure, min(max(-math.log10(metered_wm2 / 1.5), 0.0), 1.0)
