"""What effect volumes and placed layers add to the site's total of precipitation, or take away."""

from collections.abc import Mapping, Sequence

import numpy as np

from acron.core.arrays import Floats, Record, Records
from acron.core.units import HOUR_S, TICK_S
from acron.regional.effect_volumes.sampling import over_site_m
from acron.regional.effect_volumes.volume import NOT_INSIDE
from acron.regional.precipitation import shower_through_mm_h, split_rates, total_mm_h
from acron.upper_air.wind import deck_ratio
from acron.world.blend import Staging

_SLICE_S = 2.0  # a sharp edge may pass at any moment between two ticks
_SLICES_S = np.arange(0.0, TICK_S, _SLICE_S)
_WIND = ["run_east_m", "run_north_m", "steering_east_mps", "steering_north_mps"]
_HELD = ["clock_s", "rain_total_mm", *_WIND]


class Gauge:
    """It follows the site's ticks. Slices count from the last one, so no step's size matters."""

    def __init__(self, site: Mapping[str, Sequence[float]], extra_mm: float) -> None:
        """`site` is the site model's stores."""
        self.extra_mm = extra_mm
        stores = (site[name][0] for name in ("clock_s", "rain_mm", *_WIND))
        self._last: Record = dict(zip(_HELD, stores, strict=True))

    def follow(self, reports: Records, staging: Staging) -> None:
        """Keep up with these ticks."""
        self.extra_mm = self.extra_mm_after(reports, staging)
        self._last = reports[-1]

    def extra_mm_after(self, reports: Records, staging: Staging) -> float:
        """By the end of reports that follow the last tick, which leave no trace."""
        if not staging.precipitates_locally:
            return self.extra_mm
        held = np.stack([np.append(self._last[name], reports[name][:-1]) for name in _HELD], 1)
        # While volumes and layers come and go, each spell has those of its own start.
        changing = min(int((held[:, 0] < staging.settled_s).sum()), reports.size - 1)
        spells = [*(slice(at, at + 1) for at in range(changing)), slice(changing, None)]
        extras_mm = (_extras_mm(held[some], reports[some], staging) for some in spells)
        # Added in turn, so that how ticks are batched changes no bit.
        return float(np.concatenate([[self.extra_mm], *extras_mm]).cumsum()[-1])


def _extras_mm(held: Floats, reports: Records, staging: Staging) -> Floats:
    """For each spell, from the row of `_HELD` at its start and the report at its end."""
    clock_s, ends = float(held[0, 0]), reports[:, None]
    _, total_mm, east_m, north_m, east_mps, north_mps = held.T[..., None]
    spell_s, since_s = ends["spell_s"], _SLICES_S + 0.5 * _SLICE_S
    run_m = east_m + east_mps * since_s + 1j * (north_m + north_mps * since_s)
    drift_m = deck_ratio(float(reports["hemisphere"][0])) * run_m
    point_m = over_site_m(staging.terrain)

    open_mm_h = HOUR_S * (ends["rain_total_mm"] - total_mm) / np.maximum(spell_s, 1e-9)
    all_mm_h, inside = open_mm_h, NOT_INSIDE
    for shower, drifts in staging.showers_over_site(clock_s):
        from_m = -drift_m * drifts
        through_mm_h = shower_through_mm_h(shower, from_m.real, from_m.imag, point_m[2])
        all_mm_h = all_mm_h + ends["spell_plan_share"] * through_mm_h
    if volumes := staging.volumes(clock_s):
        inside = volumes.passing(point_m, drift_m, ends["sim_s"] - spell_s + since_s)
    hail_mm_h = open_mm_h * ends["hail_share"]
    rates = split_rates(all_mm_h, hail_mm_h, ends["spell_snow_share"], inside)
    # Where nothing is set, the rounding of the split must not add up.
    is_open = (all_mm_h == open_mm_h) & np.isnan(inside.rain_mm_h) & np.isnan(inside.snow_mm_h)
    extra_mm_h = np.where(is_open, 0.0, total_mm_h(rates) - open_mm_h)
    lasts_s = np.clip(spell_s - _SLICES_S, 0.0, _SLICE_S)
    return np.asarray((extra_mm_h * lasts_s).sum(axis=1) / HOUR_S)
