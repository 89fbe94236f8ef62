"""The model of a `[wind]` table: its forcing of the site, its advection and its sampling."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from acron.core.arrays import Floats, Records
from acron.core.conditions import Values
from acron.core.interpolation import mix
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.core.random import stream
from acron.physics.wind import GUST_SIGMAS, as_complex, from_deg
from acron.regional.sample_state import SampleStage
from acron.regional.wind import field
from acron.regional.wind.field import REPORTED_AT_M, Gusts, WindTable
from acron.regional.wind.profile import outflow_at
from acron.regional.wind.settings import WindSettings
from acron.site import Settings
from acron.site.forcing_series import ForcingSeries
from acron.terrain import Terrain
from acron.upper_air.wind import DECK_ABOVE_M, deck_ratio, hemisphere_of

_SLOWEST_GUST_MPS = 2.0


@dataclass(frozen=True, eq=False)
class WindModel:
    """The wind of a scenario that has a `[wind]` table.

    Winds are complex numbers, east + 1j × north. A low wind is the one at 10 m over the site.
    """

    settings: WindSettings
    table: WindTable
    gusts: Gusts
    surface_share: float  # the share of the free wind that is left at 10 m over the site
    given_mps: complex  # the table's free wind there
    measured_gusts: Floats | None  # rows of times, and of the gusts' strength and turn [rad] then

    @classmethod
    def of(cls, settings: WindSettings, site: Settings, land: Terrain, home: Settings) -> Self:
        """Build the model. `site` is the scenario's; `home` gives the seed and hemisphere."""
        site_m, median_m = float(land.site_elevation_m), land.presample(0.0, 0.0).median_m
        table = field.wind_table(settings, site, site_m, median_m, hemisphere_of(home.latitude_deg))
        surface_share, _ = field.boundary_layer(table, site_m, REPORTED_AT_M)
        given_mps = field.given_wind(table, 0.0, 0.0, site_m + REPORTED_AT_M)
        carrying = given_mps if settings.is_given else as_complex(site.wind_mps, site.wind_from_deg)
        slowness = complex(carrying / max(abs(carrying), _SLOWEST_GUST_MPS) ** 2)
        gusts = Gusts(
            key=stream(home.seed, "wind gusts"),
            hz=settings.gust_hz,
            strength=settings.gust_strength or 0.0,
            turn_rad=float(np.radians(settings.gust_turn_deg)),
            east_s_per_m=slowness.real,
            north_s_per_m=slowness.imag,
        )
        return cls(
            settings=settings,
            table=table,
            gusts=gusts,
            surface_share=float(surface_share),
            given_mps=given_mps,
            measured_gusts=None,
        )

    def with_gusts(self, measured: Floats | None) -> Self:
        """Return the model with a source's measured gusts, unless the table gives its own."""
        if measured is None or self.settings.gust_strength is not None:
            return self
        if self.gusts.turn_rad:
            measured = np.vstack([measured[:2], np.full(measured.shape[1], self.gusts.turn_rad)])
        return replace(self, measured_gusts=measured)

    def site_series(self, series: ForcingSeries, latitude_deg: float) -> ForcingSeries:
        """Return a series with this table's steady wind. `gust_site` adds the gusts later."""
        low_mps = self.low_mps(as_complex(series.wind_mps, series.wind_from_deg))
        steering_mps = self.drift_mps(low_mps) / deck_ratio(hemisphere_of(latitude_deg))
        return series._replace(
            wind_mps=np.abs(low_mps),
            wind_from_deg=from_deg(low_mps),
            night_wind_share=1.0,
            steering_mps=(np.real(steering_mps), np.imag(steering_mps)),
            observed=series.observed and series.observed._replace(turbulence_intensity=0.0),
        )

    def low_mps(self, source_mps: Values) -> Values:
        """Return the site's mean wind, where the weather source gives `source_mps`."""
        return self.surface_share * self.given_mps if self.settings.is_given else source_mps

    def drift_mps(self, low_mps: Values) -> Values:
        """Return the wind that advects the low cloud."""
        z_m = self.table.site_m + DECK_ABOVE_M
        free = np.vectorize(
            lambda added: field.free_wind(self.table, 0.0, 0.0, z_m, added), [complex]
        )
        added_mps = _added_mps(low_mps, self.surface_share, self.given_mps)
        distinct, places = np.unique(added_mps, return_inverse=True)
        return free(distinct)[places].reshape(np.shape(low_mps))

    def stage(self, clock_s: float, share: float) -> SampleStage:
        """Return the stage that mixes this wind into that of samples, by `share`."""
        strength, turn_rad = map(float, self._gustiness(clock_s))
        gusts = self.gusts._replace(strength=strength, turn_rad=turn_rad)
        return partial(
            _fill_winds, self.table, gusts, self.surface_share, self.given_mps, clock_s, share
        )

    def gust_site(self, states: Records, clocks_s: Floats) -> None:
        """Put the gusts into rows of states or diagnostics that hold the steady wind."""
        force, turn = field.gusts_at_site(self.gusts._replace(strength=1.0, turn_rad=1.0), clocks_s)
        strength, turn_rad = self._gustiness(clocks_s)
        states["gust_mps"] = states["wind_mps"] * (1.0 + strength)
        for name in {"wind_mps", "wind_crop_mps", "gustiness"} & set(states.dtype.names or ()):
            states[name] *= 1.0 + strength * force
        states["wind_from_deg"] = (states["wind_from_deg"] + np.degrees(turn * turn_rad)) % 360.0

    def turbulence_intensity(self, clock_s: float) -> float:
        """Return the gusts' turbulence intensity, which replaces the site model's."""
        return float(self._gustiness(clock_s)[0]) / GUST_SIGMAS

    def _gustiness(self, clock_s: Values) -> tuple[Values, Values]:
        """Return the gusts' strength, and how far they turn [rad]."""
        if self.measured_gusts is None:
            return self.gusts.strength, self.gusts.turn_rad
        times_s, strengths, turns_rad = self.measured_gusts
        return np.interp(clock_s, times_s, strengths), np.interp(clock_s, times_s, turns_rad)


@formula
def _added_mps(low_mps: Values, surface_share: float, given_mps: complex) -> Values:
    """Return what the weather adds to the table's free wind, where it has this low wind."""
    return low_mps * (1.0 / surface_share) - given_mps


@noalloc_kernel
def _fill_winds(
    table: WindTable,
    gusts: Gusts,
    surface_share: float,
    given_mps: complex,
    clock_s: float,
    share: float,
    samples: Records,
) -> None:
    for at in range(samples.size):
        sample = samples[at]
        added_mps = _added_mps(
            complex(sample.ambient_east_mps, sample.ambient_north_mps), surface_share, given_mps
        )
        point_m, ground_m = (sample.x_m, sample.y_m, sample.z_m), sample.z_m - sample.above_ground_m
        own_mps = field.wind_at(
            table, gusts, clock_s, point_m, ground_m, added_mps, outflow_at(sample)
        )
        sample.east_mps = mix(sample.east_mps, own_mps.real, share)
        sample.north_mps = mix(sample.north_mps, own_mps.imag, share)
