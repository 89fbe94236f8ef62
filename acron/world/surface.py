"""The ground below a spot, and the weather just over it."""

import math

from acron import physics
from acron.core.kernels import formula
from acron.site.state import Record
from acron.site.storm import overlay, storm_dimming
from acron.terrain.land import Heights, height_at
from acron.world.column import in_cold_pool
from acron.world.ground import Ground

_SLOPE_OVER_M = 10.0


@formula
def put_surface(
    answer: Record, spot: Record, moment: Record, heights: Heights, ground: Ground
) -> None:
    """Write all of an answer's `Surface` but the land cover."""
    height_m = spot.ground_m
    east_m = height_at(heights, spot.x_m + _SLOPE_OVER_M, spot.y_m) - height_m
    north_m = height_at(heights, spot.x_m, spot.y_m + _SLOPE_OVER_M) - height_m
    rise = math.sqrt(east_m * east_m + north_m * north_m) / _SLOPE_OVER_M
    answer.surface_above_ground_m = spot.above_ground_m
    answer.surface_slope_deg = math.degrees(math.atan(rise))

    air_c, dew_point_c = in_cold_pool(
        spot, moment, height_m, spot.ground_air_c, spot.ground_dew_point_c
    )
    answer.surface_air_c, answer.surface_pressure_hpa = air_c, spot.ground_pressure_hpa
    answer.surface_relative_humidity = physics.relative_humidity(air_c, dew_point_c)
    east_mps = spot.open_east_mps + spot.outflow_east_mps
    north_mps = spot.open_north_mps + spot.outflow_north_mps
    answer.surface_wind_mps = moment.gustiness * math.sqrt(east_mps**2 + north_mps**2)
    cover = overlay(spot.open_cover, spot.shade)
    passed = physics.cloud_transmission(cover) * storm_dimming(ground.storm_darkness)
    answer.surface_net_radiation_wm2 = physics.net_radiation_wm2(
        spot.clear_ghi_wm2 * passed, air_c, dew_point_c, cover
    )

    answer.surface_wetness, answer.surface_snow_cover = ground.wetness, ground.snow_cover
    answer.surface_soil_moisture = max(moment.soil_moisture, ground.puddles)
    answer.surface_frost_depth_m = moment.frost_depth_m
    answer.surface_thaw_depth_m = moment.thaw_depth_m
    answer.surface_river_flow_m3_s = moment.river_flow_m3_s
    answer.surface_river_rise_m = moment.river_rise_m
