"""A guess at the genus of reported cloud. A report gives only its amount and its base."""

from typing import NamedTuple

import numpy as np

from acron.atmosphere.layers.sheets import GENERA, Sheet, usual_optical_depth
from acron.core.units import FOOT_M

COVER = {"FEW": 1.5 / 8, "SCT": 3.5 / 8, "BKN": 6 / 8, "OVC": 1.0, "VV": 1.0}
# Each lies half a coded step under its round figure, so that rounding decides nothing.
_LOW_OVERCAST_M, _LOW_RAIN_M, _LOW_M, _HIGH_M = (
    FOOT_M * (feet - 50) for feet in (2000, 5000, 9000, 20_000)
)
# A closed layer thins with height, from altostratus to a cirrostratus that the sun shines through.
_THINS_M, _THINNEST_VEIL = (14_000 * FOOT_M, 26_000 * FOOT_M), 1.5  # in optical depth
_HALF_OPAQUE_DEPTH = 1.2
_HIGHEST_CUMULUS_M = FOOT_M * 7050
_CUMULUS_HOURS = {"FEW": (0, 24), "SCT": (9, 21), "BKN": (11, 19)}


class ReportedCloud(NamedTuple):
    """A reported cloud layer, with the genus guessed for it."""

    genus: str
    cover: float
    base_m: float  # above the station

    @property
    def veil_optical_depth(self) -> float:
        """The optical depth of a closed sheet at its height."""
        ends = np.log([usual_optical_depth(GENERA["altostratus"]), _THINNEST_VEIL])
        return float(np.exp(np.interp(self.base_m, _THINS_M, ends)))

    @property
    def opaque_cover(self) -> float:
        """The cover of low cloud that would shade the ground as much as this sheet does."""
        lowest = self._replace(base_m=0.0).veil_optical_depth
        thin, thick = (
            depth / (depth + _HALF_OPAQUE_DEPTH) for depth in (self.veil_optical_depth, lowest)
        )
        return self.cover * thin / thick

    def sheet(self, station_m: float) -> Sheet:
        """Return the layer as a middle or high sheet, over a station this far above the sea."""
        scale = self.veil_optical_depth / usual_optical_depth(GENERA[self.genus])
        scale = scale if self.genus.endswith("stratus") else 1.0
        return Sheet(
            cover=self.cover,
            height_m=station_m + self.base_m,
            genus=self.genus,
            optical_scale=scale,
        )


class ReportedSky(NamedTuple):
    """A report's cloud, as the three decks that can be drawn."""

    low: ReportedCloud  # of no cover, in a sky with no low cloud
    middle: ReportedCloud | None
    high: ReportedCloud | None


class GenusClues(NamedTuple):
    """The other parts of a report that bear on the genus of its cloud."""

    local_hour: float
    pressure_hpa: float
    condensation_m: float
    steady: int  # precipitation from a deck: 0 none, 1 light, 2 moderate, 3 heavy
    showers: bool
    thunder: bool


def guess_sky(layers: list[tuple[str, float]], clues: GenusClues) -> ReportedSky:
    """Return reported layers, each an amount and a base, as three decks.

    The low layers become one deck: the most cover of any, based at the ceiling if there is one.
    """
    layers = sorted(layers, key=lambda layer: layer[1])
    low = [layer for layer in layers if layer[1] < _HIGHEST_CUMULUS_M]
    if layers and not low and (layers[0][1] < _LOW_M or clues.steady or clues.showers):
        low = layers[:1]
    upper = [_sheet(*layer) for layer in layers[len(low) :]]
    deck = ReportedCloud(
        genus="cumulus", cover=0.0, base_m=max(clues.condensation_m, _LOW_OVERCAST_M)
    )
    if low:
        amount = max((amount for amount, _ in low), key=COVER.__getitem__)
        _, base_m = max(low, key=lambda layer: min(COVER[layer[0]], COVER["BKN"]))
        overcast = any(COVER[amount] == 1.0 for amount, _ in layers)
        deck = ReportedCloud(
            genus=_low_genus(amount, base_m, overcast, clues), cover=COVER[amount], base_m=base_m
        )
    return ReportedSky(
        low=deck,
        middle=_widest([cloud for cloud in upper if cloud.genus.startswith("alto")]),
        high=_widest([cloud for cloud in upper if cloud.genus.startswith("cirr")]),
    )


def _low_genus(amount: str, base_m: float, overcast: bool, clues: GenusClues) -> str:
    if amount == "VV":
        return "nimbostratus" if clues.steady else "stratus"
    if clues.thunder or (clues.showers and amount != "OVC"):
        return "cumulonimbus" if clues.thunder else "cumulus"
    if amount == "OVC":
        return "nimbostratus" if base_m < _LOW_OVERCAST_M or clues.steady > 1 else "stratus"
    if clues.steady:
        return "nimbostratus" if amount == "BKN" and base_m < _LOW_RAIN_M else "stratus"
    first_h, last_h = _CUMULUS_HOURS[amount]
    if not overcast and base_m < _HIGHEST_CUMULUS_M and first_h <= clues.local_hour <= last_h:
        return "cumulus"
    return "stratocumulus" if amount != "FEW" and clues.pressure_hpa > 1010.0 else "stratus"


def _sheet(amount: str, base_m: float) -> ReportedCloud:
    cover = COVER[amount]
    if base_m >= _HIGH_M:
        genus = {"FEW": "cirrus", "SCT": "cirrocumulus"}.get(amount, "cirrostratus")
    else:
        genus = "altostratus" if cover == 1.0 else "altocumulus"
    return ReportedCloud(genus=genus, cover=cover, base_m=base_m)


def _widest(clouds: list[ReportedCloud]) -> ReportedCloud | None:
    return max(clouds, key=lambda cloud: cloud.cover, default=None)
