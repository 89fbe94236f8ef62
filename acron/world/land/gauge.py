"""The site's rain gauge: how effect volumes and placed layers change its precipitation total."""

from collections.abc import Mapping, Sequence

import numpy as np

from acron.core.arrays import Floats, Record, Records
from acron.core.units import HOUR_S, TICK_S
from acron.regional.effect_volumes.sampling import over_site_m
from acron.regional.effect_volumes.volume import NO_VOLUME_VALUES
from acron.regional.precipitation import layer_rain_through_mm_h, split_rates, total_mm_h
from acron.upper_air.wind import deck_ratio
from acron.world.blend import Blend

_SLICE_S = 2.0  # a sharp edge may pass at any moment between two ticks
_SLICES_S = np.arange(0.0, TICK_S, _SLICE_S)
_WIND = ["displacement_east_m", "displacement_north_m", "steering_east_mps", "steering_north_mps"]
_HELD = ["clock_s", "rain_total_mm", *_WIND]


class RainGauge:
    """The correction to the site's total, in `extra_mm`.

    Its time slices count from the last tick, so the size of a step changes nothing.
    """

    def __init__(self, site: Mapping[str, Sequence[float]], extra_mm: float) -> None:
        """Start from `site`, the site model's prognostic variables."""
        self.extra_mm = extra_mm
        stores = (site[name][0] for name in ("clock_s", "rain_mm", *_WIND))
        self._last: Record = dict(zip(_HELD, stores, strict=True))

    def advance(self, ticks: Records, blend: Blend) -> None:
        """Advance through these ticks."""
        self.extra_mm = self.extra_mm_after(ticks, blend)
        self._last = ticks[-1]

    def extra_mm_after(self, ticks: Records, blend: Blend) -> float:
        """Return the correction at the end of rows after the last tick, without storing it."""
        if not blend.precipitates_locally:
            return self.extra_mm
        held = np.stack([np.append(self._last[name], ticks[name][:-1]) for name in _HELD], 1)
        # While volumes and layers come and go, each interval has those of its own start.
        changing = min(int((held[:, 0] < blend.settled_s).sum()), ticks.size - 1)
        intervals = [*(slice(at, at + 1) for at in range(changing)), slice(changing, None)]
        extras_mm = (_extras_mm(held[some], ticks[some], blend) for some in intervals)
        # Added in turn, so that how ticks are batched changes no bit.
        return float(np.concatenate([[self.extra_mm], *extras_mm]).cumsum()[-1])


def _extras_mm(held: Floats, ticks: Records, blend: Blend) -> Floats:
    """Return each interval's correction, from `_HELD` at its start and the tick at its end."""
    clock_s, ends = float(held[0, 0]), ticks[:, None]
    _, total_mm, east_m, north_m, east_mps, north_mps = held.T[..., None]
    interval_s, since_s = ends["interval_s"], _SLICES_S + 0.5 * _SLICE_S
    displacement_m = east_m + east_mps * since_s + 1j * (north_m + north_mps * since_s)
    drift_m = deck_ratio(float(ticks["hemisphere"][0])) * displacement_m
    point_m = over_site_m(blend.terrain)

    ambient_mm_h = HOUR_S * (ends["rain_total_mm"] - total_mm) / np.maximum(interval_s, 1e-9)
    all_mm_h, inside = ambient_mm_h, NO_VOLUME_VALUES
    for layer_rain, drifts in blend.layer_rains_over_site(clock_s):
        from_m = -drift_m * drifts
        through_mm_h = layer_rain_through_mm_h(layer_rain, from_m.real, from_m.imag, point_m[2])
        all_mm_h = all_mm_h + ends["interval_plan_share"] * through_mm_h
    if volumes := blend.volumes(clock_s):
        inside = volumes.time_series(point_m, drift_m, ends["sim_s"] - interval_s + since_s)
    hail_mm_h = ambient_mm_h * ends["hail_share"]
    rates = split_rates(all_mm_h, hail_mm_h, ends["interval_snow_share"], inside)
    # Where nothing is set, the rounding of the split must not add up.
    is_unchanged = (
        (all_mm_h == ambient_mm_h) & np.isnan(inside.rain_mm_h) & np.isnan(inside.snow_mm_h)
    )
    extra_mm_h = np.where(is_unchanged, 0.0, total_mm_h(rates) - ambient_mm_h)
    lasts_s = np.clip(interval_s - _SLICES_S, 0.0, _SLICE_S)
    return np.asarray((extra_mm_h * lasts_s).sum(axis=1) / HOUR_S)
