"""Tides, waves and a river."""

import math
from dataclasses import dataclass, fields

import numpy as np

from acron.core.conditions import Values
from acron.core.jit.kernels import formula
from acron.core.units import HOUR_S
from acron.effects.limits import admit, checked, plain
from acron.physics.air import GRAVITY_MPS2

_CHANNEL_CONVEYANCE = math.sqrt(0.001) / 0.035  # Manning's √slope / n, for a lowland stream

Stores = tuple[Values, Values, Values]


@dataclass(frozen=True)
class Constituent:
    """A harmonic of a tide: amplitude × sin(speed × hours since the epoch + phase)."""

    speed_deg_h: float
    amplitude_m: float
    phase_deg: float = 0.0

    def __post_init__(self) -> None:
        for field in fields(self):
            admit(field.name, getattr(self, field.name))


@dataclass(frozen=True)
class Port:
    """A tide's constituents, and the POSIX time at which their phases hold."""

    constituents: tuple[Constituent, ...]
    epoch_s: float = 0.0

    def __post_init__(self) -> None:
        admit("epoch_s", self.epoch_s)


SYNTHETIC_PORT = Port(
    constituents=(
        Constituent(speed_deg_h=28.9841, amplitude_m=1.00),  # M2
        Constituent(speed_deg_h=30.0000, amplitude_m=0.47),  # S2
        Constituent(speed_deg_h=15.0411, amplitude_m=0.58),  # K1
        Constituent(speed_deg_h=13.9430, amplitude_m=0.42),  # O1
    )
)


@checked
def tide_m(time_s: Values, port: Port = SYNTHETIC_PORT) -> Values:
    """Return the tide above its mean at a POSIX time. The default port is no real place."""
    hours = (time_s - port.epoch_s) / HOUR_S
    waves_m = (
        part.amplitude_m * np.sin(np.radians(part.speed_deg_h * hours + part.phase_deg))
        for part in port.constituents
    )
    return sum(waves_m, 0.0 * hours)


@checked
def beaufort_number(wind_mps: Values) -> Values:
    """Return the WMO's Beaufort force, a whole number 0..12, for the wind at 10 m."""
    return np.minimum(np.rint((wind_mps / 0.836) ** (2.0 / 3.0)), 12.0).astype(np.int64)


@checked
def wave_height_m(wind_mps: Values, fetch_m: Values = math.inf) -> Values:
    """Return a fully developed sea's significant height (Pierson and Moskowitz), for 10 m wind.

    Valid to about 25 m/s: no stronger wind lasts long enough. A short fetch, as on a lake, holds
    the waves to JONSWAP's growth law.
    """
    fetch_limit_s = 0.0016 * np.sqrt(fetch_m / GRAVITY_MPS2)
    return wind_mps * np.minimum(0.0246 * wind_mps, fetch_limit_s)


@formula
def stores_after_mm(stores_mm: Stores, inflow_mm_h: Values, dt_s: Values, lag_s: Values) -> Stores:
    """Return the stores of three linear reservoirs in a row, exactly, after steady inflow."""
    steady_mm = inflow_mm_h * lag_s / HOUR_S
    first, second, third = (
        stores_mm[0] - steady_mm,
        stores_mm[1] - steady_mm,
        stores_mm[2] - steady_mm,
    )
    lags = dt_s / lag_s
    left = np.exp(-lags)
    # Rounding may take an empty store just below nothing.
    return (
        np.maximum(steady_mm + left * first, 0.0),
        np.maximum(steady_mm + left * (second + lags * first), 0.0),
        np.maximum(steady_mm + left * (third + lags * (second + 0.5 * lags * first)), 0.0),
    )


class River:
    """A catchment, or an array of them, as a Nash cascade of three reservoirs.

    Each holds its water for `lag_s`, so the flow peaks two lags after a short rain. Depth follows
    from flow by Manning's formula, in a wide channel.
    """

    @checked
    def __init__(
        self,
        area_km2: Values = 50.0,
        lag_s: Values = 2 * HOUR_S,
        base_flow_m3_s: Values = 0.5,
        width_m: Values = 12.0,
    ) -> None:
        self.area_km2 = area_km2
        self.lag_s = lag_s
        self.base_flow_m3_s = base_flow_m3_s
        self.width_m = width_m
        self.stores_mm: Stores = (0.0, 0.0, 0.0)  # as a depth over the catchment

    @checked
    def step(self, dt_s: Values, rain_mm_h: Values = 0.0, runoff_share: Values = 1.0) -> None:
        """Pass so long in steady rain, of which a share runs off."""
        first, second, third = stores_after_mm(
            self.stores_mm, rain_mm_h * runoff_share, dt_s, self.lag_s
        )
        self.stores_mm = plain(first), plain(second), plain(third)

    @property
    def flow_m3_s(self) -> Values:
        return self.base_flow_m3_s + 1000.0 * self.area_km2 * self.stores_mm[2] / self.lag_s

    @property
    def level_m(self) -> Values:
        """The water's level above the bed."""
        return self._depth_m(self.flow_m3_s)

    @property
    def rise_m(self) -> Values:
        """The water's level above that of the base flow."""
        return self.level_m - self._depth_m(self.base_flow_m3_s)

    def _depth_m(self, flow_m3_s: Values) -> Values:
        return (flow_m3_s / (self.width_m * _CHANNEL_CONVEYANCE)) ** 0.6
