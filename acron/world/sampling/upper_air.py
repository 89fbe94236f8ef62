"""The upper air of a world at one moment, and the stage of a sample that reads it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, noalloc_kernel, records
from acron.physics.air import LAPSE_C_PER_M, STANDARD_AIR_C
from acron.physics.precipitation import NO_SNOW_C
from acron.regional.sample_state import HIGHEST_M, LOWEST_M, SampleStage
from acron.scenario.schema import Scenario
from acron.site import Background, State
from acron.storms.surface import rain_cooled
from acron.terrain import Terrain
from acron.terrain.land import HeightGrid, height_at
from acron.upper_air import Sounding
from acron.upper_air.column import air_at, column_over, freezing_levels_m, level_below, tropopause_m
from acron.upper_air.profile import ProfileLevels, levels_of
from acron.upper_air.wind import deck_ratio, sounded_steering_mps, wind_ratio


class _ProfileParams(NamedTuple):
    """A profile's part in the upper air."""

    weight: float
    site_m: float
    is_sounding: float
    has_wind: float  # 1 if the levels' own wind counts
    hemisphere: float
    steering_east_mps: float  # less that which the levels' own wind accounts for
    steering_north_mps: float


_PROFILE_PARAMS = float_record(_ProfileParams._fields)


@dataclass(frozen=True, eq=False)
class UpperAir:
    """The vertical profiles of a blend, built on first use. Their columns are mixed by weight."""

    scenarios: Sequence[tuple[float, Scenario]]  # each after its weight
    latitude_deg: float
    terrain: Terrain
    site: State
    now: Background
    deck_wind_mps: complex  # at the low clouds' height

    def stages(self) -> list[SampleStage]:
        """Return the stages that give samples their heights, cloud-free air and free wind."""
        heights = self.terrain.heights
        return [
            partial(_add_column, records([params], _PROFILE_PARAMS), levels, heights)
            for params, levels in self._profiles
        ]

    def snow_shares(self, samples: Records) -> Floats:
        """Return `snow_share_of` each sample, given its ambient air."""
        shares = np.empty(len(samples))
        for fill in self.stages():
            fill(samples)
        _fill_snow_shares(samples, shares)
        return shares

    def freezing_level_m(self, samples: Records) -> float:
        """Return the freezing level over one sample, given its ambient air."""
        level_m = 0.0
        for params, levels in self._profiles:
            reference_m, air_c, _, mean_air_c = _reference_level(
                samples.view(np.recarray)[0], params.site_m
            )
            at_reference = reference_m, np.array([[air_c]]), np.array([[mean_air_c]])
            own_m = freezing_levels_m(levels[None], bool(params.is_sounding), *at_reference)
            level_m += params.weight * own_m.item()
        return level_m

    @cached_property
    def _profiles(self) -> list[tuple[_ProfileParams, ProfileLevels]]:
        weights: defaultdict[tuple[Sounding | None, bool], float] = defaultdict(float)
        for weight, scenario in self.scenarios:
            weights[scenario.sounding, scenario.wind_sounding is not None] += weight
        now, site_m = self.now, float(self.terrain.site_elevation_m)
        day = self.site.day_of_year + math.floor(self.site.local_hour) / 24.0
        profiles = []
        for (sounding, has_wind), weight in weights.items():
            steering_mps = self.deck_wind_mps / deck_ratio(now.hemisphere)
            if sounding and has_wind:
                steering_mps -= sounded_steering_mps(sounding, now.hemisphere, site_m)
            params = _ProfileParams(
                weight=weight,
                site_m=site_m,
                is_sounding=sounding is not None,
                has_wind=has_wind,
                hemisphere=now.hemisphere,
                steering_east_mps=steering_mps.real,
                steering_north_mps=steering_mps.imag,
            )
            profiles.append((params, levels_of(sounding, self.latitude_deg, day)))
        return profiles


@formula
def _reference_level(sample: Record, site_m: float) -> tuple[float, float, float, float]:
    """Return the height where a place's air is known, and its temperature, dew point and mean.

    Stations are blended at the site's level, to which the standard lapse has brought them.
    """
    cooler_c = LAPSE_C_PER_M * sample.station_above_m
    return (
        site_m + sample.station_above_m,
        sample.ambient_air_c - cooler_c,
        sample.ambient_dew_point_c - cooler_c,
        sample.mean_air_c - cooler_c,
    )


@noalloc_kernel
def _add_column(
    profiles: Records, levels: ProfileLevels, heights: HeightGrid, samples: Records
) -> None:
    profile = profiles[0]
    weight, site_m, is_sounding = profile.weight, profile.site_m, profile.is_sounding > 0.0
    steering_mps = complex(profile.steering_east_mps, profile.steering_north_mps)
    for at in range(samples.size):
        sample = samples[at]
        sample.altitude_m = clamp(sample.z_m, LOWEST_M, HIGHEST_M)
        sample.ground_m = height_at(heights, sample.x_m, sample.y_m)
        sample.above_ground_m = max(sample.altitude_m - sample.ground_m, 0.0)

        reference_m, air_c, dew_point_c, mean_air_c = _reference_level(sample, site_m)
        column = column_over(levels, is_sounding, reference_m, air_c, dew_point_c, mean_air_c)
        reference_hpa = sample.pressure_hpa
        if reference_m != site_m:  # as an altimeter setting is reduced
            standard_c = physics.air_aloft_c(STANDARD_AIR_C, 0.0, site_m)
            reference_hpa = physics.pressure_aloft_hpa(
                reference_hpa, standard_c, site_m, reference_m
            )
        aloft, low = (
            air_at(levels, column, sample.altitude_m),
            air_at(levels, column, sample.ground_m),
        )
        sample.column_air_c += weight * aloft.air_c
        sample.column_dew_point_c += weight * aloft.dew_point_c
        sample.column_pressure_hpa += weight * reference_hpa * math.exp(aloft.log_pressure)
        sample.ground_air_c += weight * low.air_c
        sample.ground_dew_point_c += weight * low.dew_point_c
        sample.ground_pressure_hpa += weight * reference_hpa * math.exp(low.log_pressure)

        ratio = wind_ratio(profile.hemisphere, sample.altitude_m, tropopause_m(levels, column))
        wind_mps = ratio * steering_mps
        if profile.has_wind:
            below, share = level_below(levels, sample.altitude_m)
            lower, upper = levels[below], levels[below + 1]
            east_mps = mix(lower.east_mps, upper.east_mps, share)
            wind_mps += complex(east_mps, mix(lower.north_mps, upper.north_mps, share))
        sample.east_mps += weight * wind_mps.real
        sample.north_mps += weight * wind_mps.imag


@formula
def in_cold_pool(
    sample: Record, params: Record, height_m: float, air_c: float, dew_point_c: float
) -> tuple[float, float]:
    """Return the air and dew point at a height, as storm cells cool and moisten it below base."""
    low_c, low_dew_c = rain_cooled(
        sample.ambient_air_c, sample.ambient_dew_point_c, sample.cold_pool_share
    )
    above_m = height_m - params.site_m - sample.station_above_m
    share = 1.0 - smoothstep(0.0, params.cloud_base_m, above_m)
    air_c += share * (low_c - sample.ambient_air_c)
    return air_c, min(dew_point_c + share * (low_dew_c - sample.ambient_dew_point_c), air_c)


@formula
def put_air(conditions: Record, sample: Record, params: Record) -> None:
    """Write the temperature, humidity and pressure of the conditions. Cloud is saturated."""
    air_c, dew_point_c = in_cold_pool(
        sample, params, sample.altitude_m, sample.column_air_c, sample.column_dew_point_c
    )
    dew_point_c = air_c - (air_c - dew_point_c) * (1.0 - smoothstep(0.0, 0.05, sample.density))
    conditions.air_c, conditions.dew_point_c = air_c, dew_point_c
    conditions.relative_humidity = physics.relative_humidity(air_c, dew_point_c)
    conditions.pressure_hpa = sample.column_pressure_hpa


@formula
def _snow_share(air_c: float, dew_point_c: float, pressure_hpa: float, shift_c: float) -> Values:
    if dew_point_c + shift_c >= NO_SNOW_C or air_c + shift_c <= 0.0:  # the wet bulb lies between
        return physics.snow_share(air_c + shift_c)
    humidity = physics.relative_humidity(air_c, dew_point_c)
    return physics.snow_share(physics.wet_bulb_c(air_c, humidity, pressure_hpa) + shift_c)


@formula
def snow_share_of(sample: Record) -> Values:
    """Return the share of snow in what falls at a sample, by the ambient wet bulb there.

    What lands as snow has come down as snow, even through the warmer air over an inversion.
    """
    shift_c = sample.wet_bulb_shift_c
    own = _snow_share(
        sample.column_air_c, sample.column_dew_point_c, sample.column_pressure_hpa, shift_c
    )
    if own == 1.0 or sample.above_ground_m == 0.0:
        return own
    landing = _snow_share(
        sample.ground_air_c, sample.ground_dew_point_c, sample.ground_pressure_hpa, shift_c
    )
    return max(own, landing)


@noalloc_kernel
def _fill_snow_shares(samples: Records, shares: Floats) -> None:
    for at in range(samples.size):
        shares[at] = snow_share_of(samples[at])
