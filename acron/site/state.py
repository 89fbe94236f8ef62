"""The site model's diagnostic output: `State`, `Background`, and the kernel's record of both."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Record


class Precipitation(StrEnum):
    """The kind of precipitation. Members are in the order of the kernel's codes."""

    NONE = "none"
    RAIN = "rain"
    SLEET = "sleet"
    SNOW = "snow"
    HAIL = "hail"


@dataclass(frozen=True, slots=True)
class State:
    """The weather at the site at one moment."""

    precipitation: Precipitation
    day_index: int  # 0 on the start day
    day_of_year: int  # of the start year: it keeps counting past its end
    sim_s: float  # since the start
    local_hour: float
    sun_elevation_deg: float  # geometric
    sun_azimuth_deg: float
    sunrise_h: float
    sunset_h: float
    clear_ghi_wm2: float
    ghi_wm2: float
    cloud_transmission: float
    air_c: float
    dew_point_c: float
    relative_humidity: float
    day_low_c: float  # as planned, before cloud and noise
    day_high_c: float
    pressure_hpa: float  # at the site's elevation
    cloud_cover: float  # of all decks, and any cell overhead
    storm_darkness: float  # 0 none, 1 the heaviest rain under cumulonimbus
    rain_mm_h: float  # the same as `precipitation_mm_h`
    rain_total_mm: float  # since the start
    rain_planned_mm: float  # the part of the plan that falls after the start
    wind_mps: float  # at 10 m, gusting
    gust_mps: float
    wind_from_deg: float
    wind_crop_mps: float  # at 2.5 m
    visibility_m: float
    fogginess: float  # 1 is about 150 m of visibility
    evaporation_mm_h: float  # potential; 0 in rain
    net_radiation_wm2: float
    surface_film_mm: float
    surface_wetness: float
    soil_water_mm: float
    puddles: float  # 0 none, 1 full
    lying_snow_mm: float  # as water
    snow_cover: float  # the share of the ground that it hides
    hail_share: float  # of what falls

    @property
    def precipitation_mm_h(self) -> float:
        """Rain, snow and hail together, as water."""
        return self.rain_mm_h


class Background(NamedTuple):
    """The ambient weather, which the site shares with the land round it: all but storm cells."""

    clock_s: float  # since the start day's midnight
    deck_cover: float
    deck_stratiform: float  # of the fair-weather deck: 0 cumulus, 1 stratus
    rain_deck_cover: float  # how far a rain deck has taken its place
    deck_darkness: float
    deck_rain_mm_h: float
    uniform_rain_mm_h: float  # the part of that which falls on all the land, such as manual rain
    uniform_deck_cover: float  # the part of `rain_deck_cover` that lies over all the land
    irradiance_scale: float  # measured sunshine over that which the cloud cover would leave
    snow_share: float  # of what reaches the ground
    wet_bulb_shift_c: float  # from the air's own to that which gives this share
    hail_survival: float  # the share of a cell's hail that reaches the ground
    cloud_base_m: float  # above the site: the condensation level, with a lag
    ambient_cover: float  # of the deck, and of the sheets as far as they are opaque
    ambient_air_c: float
    ambient_dew_point_c: float
    mean_air_c: float  # of the air mass: the ambient air without its daily swing
    ambient_wind_mps: float  # the mean at 10 m
    ambient_wind_from_deg: float
    turbulence_intensity: float
    gustiness: float  # the wind over its mean
    steering_east_mps: float  # the day's mean wind, free of night lulls and noise
    steering_north_mps: float
    hemisphere: float  # 1 north and −1 south: the way in which the wind turns with height
    displacement_east_m: float  # advection: the integral of the steering wind
    displacement_north_m: float
    haze_per_m: float
    fog_per_m: float
    fog_depth_m: float
    blown_snow_mm_h: float  # within the fog, which holds its extinction. It is no precipitation.
    ambient_film_mm: float
    ambient_puddle_mm: float
    ambient_snow_mm: float
    plan_share: float  # how much of the planned rain manual rain lets fall


# The interval runs from the last commit to the time of the diagnostics. With these fields, any
# place can integrate its surface water over it as the site does.
INTERVAL_FIELDS = [
    "interval_s",
    "interval_deck_mm",  # what fell everywhere
    "interval_drying_mm",
    "interval_melt_mm",  # of any snow that there was
    "interval_snow_share",
    "interval_least_snow_mm",  # the least lying snow that observations imply
    "interval_plan_share",
    "interval_evaporating_mm_h",  # from a cell's shaft
]
_STATE_FIELDS = [(item.name, "f8" if item.type is float else "i8") for item in fields(State)]
STATE_DTYPE = np.dtype(_STATE_FIELDS)
DIAGNOSTICS_DTYPE = np.dtype(
    _STATE_FIELDS + [(name, "f8") for name in (*Background._fields, *INTERVAL_FIELDS)]
)
_KINDS = tuple(Precipitation)


def unpack(diagnostics: Record) -> tuple[State, Background]:
    """Convert a `DIAGNOSTICS_DTYPE` row to plain Python values."""
    values = diagnostics.item()
    split = len(_STATE_FIELDS)
    background = Background._make(values[split : split + len(Background._fields)])
    return State(_KINDS[values[0]], *values[1:split]), background
