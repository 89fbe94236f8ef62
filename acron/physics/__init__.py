"""Pure formulas on scalars or arrays, which kernels can call too."""

from acron.core.units import EARTH_RADIUS_M
from acron.physics.air import (
    air_aloft_c,
    air_density,
    condensation_level_m,
    freezing_level_m,
    pressure_aloft_hpa,
    relative_humidity,
    saturation_vapour_pressure_hpa,
    virtual_temperature_k,
    wet_bulb_c,
)
from acron.physics.celestial import (
    day_of_year,
    days_since_j2000,
    direction,
    sidereal_deg,
)
from acron.physics.diurnal import diurnal_temperature
from acron.physics.extinction import (
    AIR_EXTINCTION_PER_M,
    AIR_SCALE_HEIGHT_M,
    FOG_FULL_SHARE,
    HAZE_SCALE_HEIGHT_M,
    KOSCHMIEDER,
    air_extinction_per_m,
    haze_growth,
    precipitation_extinction_per_m,
    rain_extinction_per_m,
    snow_extinction_per_m,
    visibility_m,
)
from acron.physics.moon import moon_lit, moon_position
from acron.physics.precipitation import (
    RAIN_FALL_MPS,
    hail_survival,
    rain_plan_fraction,
    rain_plan_intensity,
    snow_melt_mm_h,
    snow_share,
)
from acron.physics.radiation import (
    clear_sky_ghi,
    cloud_transmission,
    net_radiation_wm2,
    priestley_taylor_mm_h,
    wind_drying_mm_h,
)
from acron.physics.sun import solar_position, sunrise_sunset
from acron.physics.wind import log_wind_ratio, wind_vector

__all__ = [
    "AIR_EXTINCTION_PER_M",
    "AIR_SCALE_HEIGHT_M",
    "EARTH_RADIUS_M",
    "FOG_FULL_SHARE",
    "HAZE_SCALE_HEIGHT_M",
    "KOSCHMIEDER",
    "RAIN_FALL_MPS",
    "air_aloft_c",
    "air_density",
    "air_extinction_per_m",
    "clear_sky_ghi",
    "cloud_transmission",
    "condensation_level_m",
    "day_of_year",
    "days_since_j2000",
    "direction",
    "diurnal_temperature",
    "freezing_level_m",
    "hail_survival",
    "haze_growth",
    "log_wind_ratio",
    "moon_lit",
    "moon_position",
    "net_radiation_wm2",
    "precipitation_extinction_per_m",
    "pressure_aloft_hpa",
    "priestley_taylor_mm_h",
    "rain_extinction_per_m",
    "rain_plan_fraction",
    "rain_plan_intensity",
    "relative_humidity",
    "saturation_vapour_pressure_hpa",
    "sidereal_deg",
    "snow_extinction_per_m",
    "snow_melt_mm_h",
    "snow_share",
    "solar_position",
    "sunrise_sunset",
    "virtual_temperature_k",
    "visibility_m",
    "wet_bulb_c",
    "wind_drying_mm_h",
    "wind_vector",
]
