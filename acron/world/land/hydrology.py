"""Hydrology: the river and the ground frost about the site, advanced at the site's ticks."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Records
from acron.core.errors import InputError
from acron.core.jit.kernels import formula, kernel
from acron.core.units import HOUR_S
from acron.effects import River, stefan_depth_m
from acron.effects.ground import degree_days_after
from acron.effects.water import stores_after_mm
from acron.site import Settings
from acron.site.prognostic import SOIL_CAPACITY_MM
from acron.site.water import SNOW_CAPACITY_MM

_STORES_DTYPE = np.dtype(
    [(name, "f8") for name in ("first_mm", "second_mm", "third_mm", "freezing", "thawing")]
    + [("arrived_mm", "f8")]  # all that has fallen, less the snow that still lies
)
_STORES = _STORES_DTYPE.names or ()
_SEALING_DEGREE_DAYS = 4.0  # 10 cm of frost, through which nothing soaks
_FORGOTTEN_H = 1000.0


class Hydrology(NamedTuple):
    """The soil, frost and river. They are uniform, but that puddles soak the soil under them."""

    soil_moisture: float  # 0..1
    frost_depth_m: float
    thaw_depth_m: float
    river_flow_m3_s: float
    river_rise_m: float  # above the level of its base flow


@formula
def _runoff_share(soil_moisture: float, freezing_degree_days: float) -> float:
    sealed = max(soil_moisture**2, min(freezing_degree_days / _SEALING_DEGREE_DAYS, 1.0))
    return 0.2 + 0.7 * sealed


@kernel
def _advance(records: Records, ticks: Records, lag_s: float) -> None:
    stores = records[0]
    for diagnostics in ticks:
        arrived_mm = diagnostics.rain_total_mm - diagnostics.lying_snow_mm
        # Over an interval of no length, a total changes only by being reset.
        if diagnostics.interval_s > 0.0:
            share = _runoff_share(diagnostics.soil_water_mm / SOIL_CAPACITY_MM, stores.freezing)
            liquid_mm = max(arrived_mm - stores.arrived_mm, 0.0)
            # What a full snowpack sheds is firn, not water.
            if diagnostics.lying_snow_mm >= SNOW_CAPACITY_MM:
                melted_mm = min(liquid_mm, diagnostics.interval_melt_mm)
                liquid_mm = melted_mm + (liquid_mm - melted_mm) * (
                    1.0 - diagnostics.interval_snow_share
                )
            inflow_mm_h = share * liquid_mm * HOUR_S / diagnostics.interval_s
            stores.first_mm, stores.second_mm, stores.third_mm = stores_after_mm(
                (stores.first_mm, stores.second_mm, stores.third_mm),
                inflow_mm_h,
                diagnostics.interval_s,
                lag_s,
            )
            stores.freezing, stores.thawing = degree_days_after(
                stores.freezing, stores.thawing, diagnostics.air_c, diagnostics.interval_s
            )
        stores.arrived_mm = arrived_mm


class HydrologyModel:
    """The catchment's linear reservoirs and degree days, at the site's last tick or command."""

    def __init__(self, past_air_c: Iterable[float] = ()) -> None:
        """Start with the frost left by past air temperatures, one every twelve hours."""
        sums = 0.0, 0.0
        for air_c in past_air_c:
            sums = degree_days_after(*sums, air_c, 12.0 * HOUR_S)
        self._stores = np.zeros(1, _STORES_DTYPE)
        self._stores["freezing"], self._stores["thawing"] = sums
        self._river = River()

    def add_prior_rain(self, settings: Settings) -> None:
        """Add what is left in the river of an hour's rain that ended before the start."""
        earlier = River()
        soaked = min(settings.prior_rain_mm / SOIL_CAPACITY_MM, 1.0)
        earlier.step(HOUR_S, settings.prior_rain_mm, _runoff_share(0.5 * soaked, 0.0))
        earlier.step(HOUR_S * min(settings.prior_rain_hours, _FORGOTTEN_H))
        for name, store_mm in zip(
            ("first_mm", "second_mm", "third_mm"), earlier.stores_mm, strict=True
        ):
            self._stores[name] += store_mm

    def stores(self) -> dict[str, float]:
        """Return the prognostic variables by name, for saving."""
        return dict(zip(_STORES, self._stores.item(), strict=True))

    def restore(self, stores: Mapping[str, float]) -> None:
        """Load the prognostic variables that `stores` returned."""
        if stores.keys() != set(_STORES):
            raise InputError(f"the catchment's stores should be {', '.join(_STORES)}")
        self._stores[0] = tuple(stores[name] for name in _STORES)

    def advance(self, ticks: Records) -> None:
        """Advance through these ticks."""
        _advance(self._stores, ticks, self._river.lag_s)

    def at(self, diagnostics: Records) -> Hydrology:
        """Return the hydrology at a time after the last tick, without advancing the state."""
        now = self._stores.copy()
        _advance(now, diagnostics, self._river.lag_s)
        first_mm, second_mm, third_mm, freezing, thawing, _ = now.item()
        self._river.stores_mm = first_mm, second_mm, third_mm
        return Hydrology(
            soil_moisture=diagnostics["soil_water_mm"].item() / SOIL_CAPACITY_MM,
            frost_depth_m=stefan_depth_m(freezing),
            thaw_depth_m=stefan_depth_m(thawing),
            river_flow_m3_s=self._river.flow_m3_s,
            river_rise_m=self._river.rise_m,
        )
