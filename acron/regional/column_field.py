"""The interface of weather that differs from place to place, and its forcing of the site."""

from dataclasses import replace

import numpy as np

from acron.atmosphere import Sheet
from acron.core.arrays import Floats
from acron.core.interpolation import mix
from acron.core.units import DAY_S, HOUR_S
from acron.physics.radiation import random_overlap
from acron.physics.wind import as_complex, from_deg
from acron.regional.airmass.tiling import Tiling
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.column_state import ColumnState
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOT_HOURS, Days, ForcingSeries, ObservedForcing

LOWEST_BASE_M = 30.0  # above the site
SITE_M = np.zeros((1, 2))
_MIDDLE_ABOVE_M = 4000.0


class ColumnField:
    """A field of `ColumnState` over place and time. A subclass must implement `columns`."""

    has_skies = True  # False: only temperature, humidity, pressure and haze differ
    has_layered_haze = True  # False: haze thins smoothly with height
    has_radiation_fog = False  # True: its fog is what would form, before wind and cloud clear it
    sets_convection = False  # True: its `convection` is the strength of the thermals
    base_follows_land = True  # False: its cloud bases already allow for the land
    tiling: Tiling | None = None  # for `Snapshot.tile_at` and `Snapshot.fronts`

    _knots: tuple[float, Floats] | None = None  # the last one asked for, and the columns round it

    def columns(self, clocks_s: Floats, places_m: Floats) -> Floats:
        """Return a new array with a row for each place, at one time or at a time for each.

        `places_m` has a row for each place, which begins with its x and y.
        """
        raise NotImplementedError

    def at_site(self, clock_s: float) -> Floats:
        """Return the column that the site model has: a line between two quarters of an hour."""
        (knot, since_s), knots = divmod(clock_s, QUARTER_S), self._knots
        if not knots or knots[0] != knot:
            clocks_s = QUARTER_S * np.array([knot, knot + 1.0])
            knots = self._knots = knot, self.columns(clocks_s, np.zeros((2, 2)))
        return np.asarray(mix(knots[1][0], knots[1][1], since_s / QUARTER_S))

    def site_series(self, series: ForcingSeries, days: Days) -> ForcingSeries:
        """Return a series with this field's weather in it. The field's wind adds to the series'."""
        clocks_s = DAY_S * days.since_start + HOUR_S * KNOT_HOURS
        columns = self.columns(clocks_s.ravel(), np.zeros((clocks_s.size, 2)))
        column = ColumnState(*columns.T.reshape(-1, *clocks_s.shape))
        observed = (series.observed or ObservedForcing())._replace(haze_per_m=column.haze_per_m)
        series = series._replace(
            low_c=column.air_c.min(axis=1, keepdims=True),
            high_c=column.air_c.max(axis=1, keepdims=True),
            air_c=column.air_c,
            mean_air_c=column.mean_air_c,
            dew_point_c=column.dew_point_c,
            sea_level_pressure_hpa=column.pressure_hpa,
            observed=observed,
        )
        if not self.has_skies:
            return series

        own_mps = as_complex(series.wind_mps, series.wind_from_deg)
        wind_mps = own_mps + column.wind_east_mps + 1j * column.wind_north_mps
        return series._replace(
            cover=column.cover,
            layer_cover=column.layer_cover,
            convection=column.convection,
            rain_mm_h=column.rain_mm_h,
            rain_deck_cover=column.rain_deck_cover,
            wind_mps=np.abs(wind_mps),
            wind_from_deg=from_deg(wind_mps),
            night_wind_share=1.0,
            steering_mps=series.steering_mps or (np.real(own_mps), np.imag(own_mps)),
            observed=observed._replace(
                sheet_cover=column.middle_cover,
                upper_cover=random_overlap(column.middle_cover, column.high_cover),
                fog_per_m=column.fog_per_m,
                fog_depth_m=column.fog_depth_m,
                wet_bulb_shift_c=column.wet_bulb_shift_c,
                blown_snow_mm_h=column.blown_snow_mm_h,
            ),
        )

    def site_layers(self, plan: LayerPlan, clock_s: float, middle_m: float | None) -> LayerPlan:
        """Return a plan with this field's cloud over the site. `middle_m` is a given height."""
        if not self.has_skies:
            return plan
        column, site_m = ColumnState(*self.at_site(clock_s).tolist()), plan.site_elevation_m
        middle_m = middle_m or site_m + _MIDDLE_ABOVE_M
        return replace(
            plan,
            base_m=site_m + max(column.base_m, LOWEST_BASE_M),
            depth_m=column.depth_m,
            stratiform=column.stratiform,
            rain_deck_cover=column.rain_deck_cover,
            middle=Sheet(
                cover=column.middle_cover,
                height_m=middle_m,
                genus="altocumulus",
                veil=column.middle_veil,
            ),
            high=replace(plan.high, cover=column.high_cover, genus="cirrus", veil=column.high_veil),
        )
