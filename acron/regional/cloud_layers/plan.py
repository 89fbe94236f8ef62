"""The cloud layers over the site, and their advection, from `[sky]` and the site's state."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from acron import physics
from acron.atmosphere import Deck, Sheet
from acron.core.interpolation import mix
from acron.regional.cloud_layers.settings import LOW_DECKS, SHEETS, SkySettings
from acron.site import Background, Settings
from acron.upper_air import Sounding
from acron.upper_air.wind import (
    DECK_ABOVE_M,
    cloud_ratio,
    deck_ratio,
    hemisphere_of,
    sounded_wind_mps,
)

_CUMULUS, _RAIN_DECK = LOW_DECKS["cumulus"], LOW_DECKS["nimbostratus"]
_SHEET_DEPTH_M = 900.0
_SHEET_BASE_SHARE = 0.75  # of the condensation level: a sheet hangs lower than cumulus
_RAIN_DECK_BASE_M = 700.0  # above the site, at most
_USUAL_CIRRUS_COVER = 0.05

Offset = tuple[float, float]


def planned_drift_mps(
    sounding: Sounding | None, low_mps: complex, latitude_deg: float, site_m: float
) -> complex:
    """Return the low deck's steering wind from the wind at 10 m, where there is no `[wind]`."""
    if sounding:
        return sounded_wind_mps(sounding, site_m + DECK_ABOVE_M)
    return deck_ratio(hemisphere_of(latitude_deg)) * low_mps


def _drift_m(background: Background, height_m: float, more_m: Offset = (0.0, 0.0)) -> Offset:
    """Return how far the cloud at a height has been advected, plus `more_m`."""
    drift_m = cloud_ratio(background.hemisphere, height_m) * complex(
        background.displacement_east_m, background.displacement_north_m
    )
    return drift_m.real + more_m[0], drift_m.imag + more_m[1]


def _given(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


class CloudLayers(NamedTuple):
    """The low deck and the two upper sheets over the site."""

    deck: Deck
    sheets: tuple[Sheet, ...]  # the middle and the high one
    shown: tuple[float, float]  # the share of each elsewhere: 0 while it changes its pattern


@dataclass(frozen=True)
class LayerPlan:
    """A scenario's `[sky]` with its genera's defaults filled in. None follows the site."""

    site_elevation_m: float
    cover: float | None
    base_m: float | None
    depth_m: float | None
    stratiform: float | None
    streets_deg: float | None
    steady_rain_mm_h: float
    rain_deck_cover: float  # how much of the site's these values already allow for
    middle: Sheet
    high: Sheet
    varies: bool = False  # whether other places have sheets of their own
    shown: tuple[float, float] = (1.0, 1.0)  # as in `CloudLayers`
    street_bearing_deg: float = 0.0  # of the tiles that have streets

    @classmethod
    def of(
        cls, sky: SkySettings, site: Settings, sounding: Sounding | None, site_elevation_m: float
    ) -> "LayerPlan":
        cover, base_m, depth_m = sky.cover, sky.base_m, sky.depth_m
        stratiform, rain_mm_h = None, 0.0
        if sky.genus:
            low = LOW_DECKS[sky.genus]
            cover, depth_m = _given(cover, low.cover), _given(depth_m, low.depth_m)
            stratiform, rain_mm_h = low.stratiform, 0.0 if site.rain else low.rain_mm_h
            if low.base_above_m:
                base_m = _given(base_m, site_elevation_m + low.base_above_m)

        middle_genus, high_genus = sky.middle_genus or "altocumulus", sky.high_genus or "cirrus"
        middle, high = SHEETS[middle_genus], SHEETS[high_genus]
        middle_cover = _given(sky.middle_cover, middle.cover if sky.middle_genus else 0.0)
        high_cover = _given(sky.high_cover, high.cover if sky.high_genus else _USUAL_CIRRUS_COVER)
        breeze_mps = complex(*physics.wind_vector(1.0, site.wind_from_deg))
        drift_mps = planned_drift_mps(sounding, breeze_mps, site.latitude_deg, site_elevation_m)
        drift_deg = round(math.degrees(math.atan2(drift_mps.real, drift_mps.imag)), 9)
        return cls(
            site_elevation_m=site_elevation_m,
            cover=cover,
            base_m=base_m,
            depth_m=depth_m,
            stratiform=stratiform,
            streets_deg=drift_deg % 360.0 if sky.streets else None,
            steady_rain_mm_h=rain_mm_h,
            rain_deck_cover=float(rain_mm_h > 0.0),
            middle=Sheet(
                cover=middle_cover,
                height_m=sky.middle_height_m or middle.height_m,
                genus=middle_genus,
            ),
            high=Sheet(
                cover=high_cover, height_m=sky.high_height_m or high.height_m, genus=high_genus
            ),
        )

    def low_deck(self, background: Background) -> Deck:
        """Return the fair-weather deck, or the rain deck that closes over it."""
        stratiform = _given(self.stratiform, background.deck_stratiform)
        above_m = background.cloud_base_m * mix(1.0, _SHEET_BASE_SHARE, stratiform)
        base_m = _given(self.base_m, self.site_elevation_m + above_m)
        depth_m = self.depth_m or mix(_CUMULUS.depth_m, _SHEET_DEPTH_M, stratiform)
        rain_base_m = min(base_m, self.site_elevation_m + _RAIN_DECK_BASE_M)
        closing = max(background.rain_deck_cover - self.rain_deck_cover, 0.0)
        return Deck(
            cover=background.deck_cover,
            base_m=mix(base_m, rain_base_m, closing),
            depth_m=mix(depth_m, max(depth_m, _RAIN_DECK.depth_m), closing),
            stratiform=mix(stratiform, 1.0, closing),
            offset_m=_drift_m(background, 0.0),
            streets_deg=self.streets_deg,
            street_bearing_deg=self.street_bearing_deg,
        )

    def sheets(self, background: Background) -> tuple[Sheet, ...]:
        """Return the middle and the high sheet, in that order."""
        return tuple(
            replace(sheet, offset_m=_drift_m(background, sheet.height_m, sheet.offset_m))
            for sheet in (self.middle, self.high)
        )


def blend_layer_plans(
    parts: Sequence[tuple[float, LayerPlan]], background: Background
) -> CloudLayers:
    """Return the cloud layers of a weighted blend of plans."""
    first = parts[0][1]
    if len(parts) == 1:
        return CloudLayers(
            deck=first.low_deck(background), sheets=first.sheets(background), shown=first.shown
        )
    lows = [(weight, plan.low_deck(background)) for weight, plan in parts]
    low = replace(
        max(lows, key=lambda low: low[0])[1],
        base_m=sum(weight * deck.base_m for weight, deck in lows),
        depth_m=sum(weight * deck.depth_m for weight, deck in lows),
        stratiform=sum(weight * deck.stratiform for weight, deck in lows),
    )
    (middle, middle_shown), (high, high_shown) = (_blend_sheets(parts, at) for at in (0, 1))
    return CloudLayers(
        deck=low,
        sheets=replace(first, middle=middle, high=high).sheets(background),
        shown=(middle_shown, high_shown),
    )


def _blend_sheets(parts: Sequence[tuple[float, LayerPlan]], at: int) -> tuple[Sheet, float]:
    """Return the blend of the middle (0) or the high (1) sheets, and how far it is shown.

    A sheet of another genus or height has another pattern, so the old one fades out first.
    """
    covers: defaultdict[Sheet, float] = defaultdict(float)
    claims: defaultdict[Sheet, float] = defaultdict(float)
    scales: defaultdict[Sheet, float] = defaultdict(float)
    veil = shown = 0.0
    for weight, plan in parts:
        sheet = (plan.middle, plan.high)[at]
        pattern = replace(sheet, cover=0.0, veil=0.0, optical_scale=1.0)
        covers[pattern] += weight * sheet.cover
        claims[pattern] += weight * (sheet.cover + plan.varies)  # though the site may have none
        scales[pattern] += weight * (sheet.cover + plan.varies) * sheet.optical_scale
        veil, shown = veil + weight * sheet.veil, shown + weight * plan.shown[at]
    lead = max(claims, key=claims.__getitem__)
    left = max(2.0 - sum(claims.values()) / claims[lead], 0.0) if claims[lead] else 1.0
    scale = scales[lead] / claims[lead] if claims[lead] else 1.0
    return replace(lead, cover=left * covers[lead], veil=veil, optical_scale=scale), left * shown
