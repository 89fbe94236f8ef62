"""The conditions at any point of a snapshot, from the ground up."""

import numpy as np
from numpy.typing import ArrayLike

from acron import physics
from acron.atmosphere.density import EXTINCTION_PER_M
from acron.core.checks import finite_points
from acron.core.conditions import Conditions, Values
from acron.core.errors import InputError
from acron.physics.curves import clamp, mix, smoothstep
from acron.physics.extinction import fog_above_m, fog_share
from acron.site import Settings
from acron.site.storm import rain_cooled
from acron.terrain import Terrain
from acron.world.column import HIGHEST_M, LOWEST_M, spread_aloft_c
from acron.world.draughts import Draughts, draughts
from acron.world.scenario import MAX_REACH_M
from acron.world.sky import wind_aloft
from acron.world.snapshot import Footprint, Snapshot
from acron.world.surface import daylight, surface
from acron.world.track import Floats

_RAIN_FORMS_OVER_M = 400.0  # above the cloud's base
_SURFACE_LAYER_M = 100.0
_OUTFLOW_THINS_M = (300.0, 1200.0)  # above the ground
_BOUNDARY_LAYER_M = 600.0


def sample(
    snapshot: Snapshot, terrain: Terrain, settings: Settings, points_m: ArrayLike
) -> Conditions:
    """Conditions at a point, or at each row of an (n, 3) array."""
    points = finite_points(points_m)
    if (np.abs(points) > MAX_REACH_M).any():
        raise InputError(f"a point should lie within {MAX_REACH_M / 1000:g} km of the site")
    x_m, y_m, z_m = points.T
    z_m = clamp(z_m, LOWEST_M, HIGHEST_M)
    now, site_m = snapshot.background, snapshot.site_elevation_m
    above_site_m = z_m - site_m
    below = snapshot.footprint(x_m, y_m)
    underfoot = surface(snapshot, terrain, below, x_m, y_m, z_m)
    above_ground_m = underfoot.above_ground_m
    density = snapshot.clouds.density_at(points)

    low_c, low_dew_c = rain_cooled(now.open_air_c, now.open_dew_point_c, below.cells.chill)
    air_c = physics.air_aloft_c(now.open_air_c, site_m, z_m)
    air_c += (low_c - now.open_air_c) * (1.0 - smoothstep(0.0, now.cloud_base_m, above_site_m))
    spread_c = spread_aloft_c(low_c - low_dew_c, above_site_m)
    spread_c *= 1.0 - smoothstep(0.0, 0.05, density)
    humidity = physics.relative_humidity(air_c, air_c - spread_c)
    pressure_hpa = physics.pressure_aloft_hpa(
        snapshot.site.pressure_hpa, now.open_air_c, site_m, z_m
    )

    base_m, ground = snapshot.clouds.deck.base_m, below.ground
    fall_left = above_ground_m / (above_ground_m + np.maximum(base_m - z_m, 1.0))
    falling_mm_h = mix(ground.rain_mm_h, ground.aloft_mm_h, fall_left)
    falling_mm_h *= 1.0 - smoothstep(0.0, _RAIN_FORMS_OVER_M, z_m - base_m)
    hail_mm_h = falling_mm_h * ground.hail_share
    frozen = snapshot.snow_share_at(z_m) if falling_mm_h.any() else 0.0
    stirred = draughts(snapshot.storms, x_m, y_m, above_ground_m, z_m - base_m)
    extinction_per_m = (
        physics.air_extinction_per_m(z_m)
        + now.haze_per_m * np.exp(-above_site_m / physics.HAZE_SCALE_HEIGHT_M)
        + now.fog_per_m * fog_share(above_site_m, now.fog_depth_m)
        + physics.precipitation_extinction_per_m(falling_mm_h, frozen)
        + EXTINCTION_PER_M * density
    )
    sunlight = _sunlight(snapshot, points, above_site_m)
    light, everywhere = daylight(snapshot, below, z_m, sunlight), np.zeros_like(z_m)[()]
    return Conditions(
        air_c=air_c,
        dew_point_c=air_c - spread_c,
        relative_humidity=humidity,
        pressure_hpa=pressure_hpa,
        visibility_m=physics.visibility_m(extinction_per_m),
        rain_mm_h=(falling_mm_h - hail_mm_h) * (1.0 - frozen),
        snow_mm_h=(falling_mm_h - hail_mm_h) * frozen,
        hail_mm_h=hail_mm_h,
        wind_mps=_wind_mps(snapshot, settings, below, stirred, z_m, above_ground_m),
        turbulence=_turbulence(snapshot, stirred, above_ground_m, density),
        cloud_density=density,
        sunlight=sunlight,
        time_s=snapshot.local_time.timestamp() + everywhere,
        altitude_m=z_m,
        sun_elevation_deg=snapshot.site.sun_elevation_deg + everywhere,
        cloud_cover=light.cloud_cover,
        ghi_wm2=light.ghi_wm2,
        direct_share=light.direct_share,
        surface=underfoot,
    )


def _wind_mps(
    snapshot: Snapshot,
    settings: Settings,
    below: Footprint,
    stirred: Draughts,
    z_m: Values,
    above_ground_m: Values,
) -> Floats:
    now = snapshot.background
    profile = now.gustiness * physics.log_wind_ratio(
        np.minimum(above_ground_m, _SURFACE_LAYER_M), settings.roughness_m
    )
    low = physics.wind_vector(now.open_wind_mps * profile, now.open_wind_from_deg)
    high = wind_aloft(now.steering_east_mps, now.steering_north_mps, z_m)
    free = smoothstep(_SURFACE_LAYER_M, _BOUNDARY_LAYER_M, above_ground_m)
    outflow = profile * (1.0 - smoothstep(*_OUTFLOW_THINS_M, above_ground_m))
    east_mps = mix(low[0], high[0], free) + outflow * below.cells.outflow_east_mps
    north_mps = mix(low[1], high[1], free) + outflow * below.cells.outflow_north_mps
    return np.stack([east_mps, north_mps, stirred.up_mps], axis=-1)


def _turbulence(
    snapshot: Snapshot,
    stirred: Draughts,
    above_ground_m: Values,
    density: Values,
) -> Values:
    """A game index: gusts near the ground, convective cloud, and the air in and under cells."""
    gusts_mps = snapshot.background.turbulence_intensity * snapshot.background.open_wind_mps
    mechanical = 0.15 * gusts_mps * np.exp(-above_ground_m / _BOUNDARY_LAYER_M)
    in_cloud = density * mix(0.3, 0.1, snapshot.clouds.deck.stratiform)
    return np.minimum(mechanical + in_cloud + stirred.turbulence, 1.0)


def _sunlight(snapshot: Snapshot, points_m: Floats, above_site_m: Values) -> Values:
    now = snapshot.background
    risen = smoothstep(-0.833, 0.0, snapshot.site.sun_elevation_deg)
    if risen == 0.0:
        return 0.0 * np.abs(above_site_m)
    # The earth's curve keeps a level beam's path through fog finite.
    slant = 1.0 / max(snapshot.to_sun[2], 0.01)
    fog = now.fog_per_m * fog_above_m(above_site_m, now.fog_depth_m) * slant
    return risen * np.exp(-snapshot.clouds.sun_column(points_m, snapshot.to_sun) - fog)
