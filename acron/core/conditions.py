"""The weather at a point, as a sample returns it."""

from dataclasses import dataclass
from typing import Any, TypeAlias

# A float, or an array that broadcasts. As a union it would need a cast at every use.
Values: TypeAlias = Any
Vector: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Surface:
    """The ground below a point, and the weather just over it. Arrays, for many points."""

    above_ground_m: Values  # of the point
    land_cover: Values  # a code of `acron.terrain.LandCover`
    slope_deg: Values
    air_c: Values
    relative_humidity: Values
    pressure_hpa: Values
    wind_mps: Values  # the speed at 10 m
    net_radiation_wm2: Values
    wetness: Values  # 0..1
    snow_cover: Values  # 0..1
    soil_moisture: Values  # 0..1
    frost_depth_m: Values
    thaw_depth_m: Values  # the soil is frozen from here down to the frost's depth
    river_flow_m3_s: Values
    river_rise_m: Values  # above the level of its base flow


@dataclass(frozen=True, slots=True)
class Conditions:
    """The weather at a point: floats, or for n points arrays of n (and n × 3 for the wind)."""

    air_c: Values
    dew_point_c: Values
    relative_humidity: Values  # 0..1, over water
    pressure_hpa: Values
    visibility_m: Values
    rain_mm_h: Values
    snow_mm_h: Values  # as melted water
    wind_mps: Values  # east, north, up
    turbulence: Values  # 0..1, a game index
    cloud_density: Values  # 0..1
    sunlight: Values  # 0..1: the share of the direct beam that cloud and fog let through
    time_s: Values  # POSIX
    altitude_m: Values  # above the sea
    sun_elevation_deg: Values
    cloud_cover: Values  # 0..1 of the sky above the point
    ghi_wm2: Values  # global horizontal irradiance
    direct_share: Values  # 0..1: the beam's part of it
    hail_mm_h: Values = 0.0  # as melted water
    surface: Surface | None = None

    @property
    def precipitation_mm_h(self) -> Values:
        """Rain, snow and hail together, as water."""
        return self.rain_mm_h + self.snow_mm_h + self.hail_mm_h

    @property
    def sleet_mm_h(self) -> Values:
        """The part of the rain and the snow that falls as an even mixture of the two."""
        return self.rain_mm_h + self.snow_mm_h - abs(self.rain_mm_h - self.snow_mm_h)
