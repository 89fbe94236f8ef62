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
from acron.regional.haze import haze_top_m, layered_haze_per_m
from acron.regional.keys import MAX_REACH_M
from acron.site import Settings
from acron.site.storm import rain_cooled
from acron.terrain import Terrain
from acron.world.column import HIGHEST_M, LOWEST_M, open_snow_share, spread_aloft_c
from acron.world.draughts import Draughts, draughts
from acron.world.locality import Here
from acron.world.overrides import overridden
from acron.world.placement import shower_rain_mm_h
from acron.world.sky import wind_aloft
from acron.world.snapshot import Footprint, Snapshot
from acron.world.squares import Chosen, by_squares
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
    if not snapshot.locality:
        return _conditions(snapshot, terrain, settings, points)

    def answer(chosen: Chosen) -> Conditions:
        some = points if chosen is None else points[chosen]
        return _conditions(snapshot.among(*some.T[:2]), terrain, settings, some)

    return by_squares(points[..., 0], points[..., 1], answer)


def _conditions(
    snapshot: Snapshot, terrain: Terrain, settings: Settings, points: Floats
) -> Conditions:
    x_m, y_m, z_m = points.T
    z_m = clamp(z_m, LOWEST_M, HIGHEST_M)
    below = snapshot.footprint(x_m, y_m)
    here, now, site_m = below.here, below.here.now, snapshot.site_elevation_m
    above_site_m = z_m - site_m
    lying = below._replace(ground=snapshot.under_volumes(below, x_m, y_m))
    underfoot = surface(snapshot, terrain, lying, x_m, y_m, z_m)
    above_ground_m = underfoot.above_ground_m
    density = snapshot.clouds.density_at(points)

    low_c, low_dew_c = rain_cooled(now.open_air_c, now.open_dew_point_c, below.cells.chill)
    air_c = physics.air_aloft_c(now.open_air_c, site_m, z_m)
    air_c += (low_c - now.open_air_c) * (1.0 - smoothstep(0.0, now.cloud_base_m, above_site_m))
    spread_c = spread_aloft_c(low_c - low_dew_c, above_site_m)
    spread_c *= 1.0 - smoothstep(0.0, 0.05, density)
    humidity = physics.relative_humidity(air_c, air_c - spread_c)
    pressure_hpa = physics.pressure_aloft_hpa(here.pressure_hpa, now.open_air_c, site_m, z_m)

    base_m, ground = here.decks.base_m, below.ground
    fall_left = above_ground_m / (above_ground_m + np.maximum(base_m - z_m, 1.0))
    falling_mm_h = mix(ground.rain_mm_h, ground.aloft_mm_h, fall_left)
    falling_mm_h *= 1.0 - smoothstep(0.0, _RAIN_FORMS_OVER_M, z_m - base_m)
    hail_mm_h = falling_mm_h * ground.hail_share
    falling_mm_h += shower_rain_mm_h(snapshot.showers, x_m, y_m, z_m)
    frozen = open_snow_share(now, site_m, here.pressure_hpa, z_m) if falling_mm_h.any() else 0.0
    stirred = draughts(snapshot.storms, x_m, y_m, above_ground_m, z_m - base_m)
    level_mps = _level_wind_mps(snapshot, settings, below, points, z_m, above_ground_m)
    if snapshot.convection:
        stirred = stirred.plus(snapshot.convection.draughts(x_m, y_m, above_ground_m, z_m - base_m))
    if snapshot.hills:
        stirred = stirred.plus(snapshot.hills.draughts(x_m, y_m, z_m, above_ground_m, level_mps))
    extinction_per_m = (
        physics.air_extinction_per_m(z_m)
        + _haze_per_m(snapshot, here, above_site_m)
        + now.fog_per_m * fog_share(above_site_m, now.fog_depth_m)
        + physics.precipitation_extinction_per_m(falling_mm_h, frozen)
        + EXTINCTION_PER_M * density
    )
    sunlight = _sunlight(snapshot, here, points, above_site_m)
    light, everywhere = daylight(snapshot, below, z_m, sunlight), np.zeros_like(z_m)[()]
    conditions = Conditions(
        air_c=air_c,
        dew_point_c=air_c - spread_c,
        relative_humidity=humidity,
        pressure_hpa=pressure_hpa,
        visibility_m=physics.visibility_m(extinction_per_m),
        rain_mm_h=(falling_mm_h - hail_mm_h) * (1.0 - frozen),
        snow_mm_h=(falling_mm_h - hail_mm_h) * frozen,
        hail_mm_h=hail_mm_h,
        wind_mps=np.stack([level_mps.real, level_mps.imag, stirred.up_mps], axis=-1),
        turbulence=_turbulence(snapshot, here, stirred, above_ground_m, density),
        cloud_density=density,
        sunlight=sunlight,
        time_s=snapshot.local_time.timestamp() + everywhere,
        altitude_m=z_m,
        sun_elevation_deg=here.sun_elevation_deg + everywhere,
        cloud_cover=light.cloud_cover,
        ghi_wm2=light.ghi_wm2,
        direct_share=light.direct_share,
        surface=underfoot,
    )
    if snapshot.overrides:
        return overridden(conditions, snapshot.overrides.inside(x_m, y_m, z_m))
    return conditions


def _haze_per_m(snapshot: Snapshot, here: Here, above_site_m: Values) -> Values:
    low_per_m, site_m = here.now.haze_per_m, snapshot.site_elevation_m
    haze_per_m = low_per_m * np.exp(-above_site_m / physics.HAZE_SCALE_HEIGHT_M)
    if not (snapshot.locality and snapshot.locality.layered_share):
        return haze_per_m
    top_m = haze_top_m(here.decks.base_m - site_m, here.decks.cover)
    layered_per_m = layered_haze_per_m(low_per_m, site_m, above_site_m, top_m)
    return mix(haze_per_m, layered_per_m, snapshot.locality.layered_share)


def _level_wind_mps(
    snapshot: Snapshot,
    settings: Settings,
    below: Footprint,
    points_m: Floats,
    z_m: Values,
    above_ground_m: Values,
) -> Values:
    """East plus `1j` times north."""
    now = below.here.now
    profile = now.gustiness * physics.log_wind_ratio(
        np.minimum(above_ground_m, _SURFACE_LAYER_M), settings.roughness_m
    )
    low = physics.wind_vector(now.open_wind_mps * profile, now.open_wind_from_deg)
    high = wind_aloft(now.steering_east_mps, now.steering_north_mps, z_m)
    free = smoothstep(_SURFACE_LAYER_M, _BOUNDARY_LAYER_M, above_ground_m)
    outflow_mps = below.cells.outflow_east_mps + 1j * below.cells.outflow_north_mps
    outflow_mps *= 1.0 - smoothstep(*_OUTFLOW_THINS_M, above_ground_m)
    wind_mps = mix(low[0], high[0], free) + 1j * mix(low[1], high[1], free) + profile * outflow_mps
    if snapshot.locality:
        ground_m = points_m[..., 2] - above_ground_m
        wind_mps = snapshot.locality.blown(wind_mps, now, points_m, ground_m, outflow_mps)
    return wind_mps


def _turbulence(
    snapshot: Snapshot,
    here: Here,
    stirred: Draughts,
    above_ground_m: Values,
    density: Values,
) -> Values:
    """A game index: gusts near the ground, convective cloud, and the air in and under cells."""
    gusts_mps = here.now.turbulence_intensity * here.now.open_wind_mps
    mechanical = 0.15 * gusts_mps * np.exp(-above_ground_m / _BOUNDARY_LAYER_M)
    in_cloud = density * mix(0.3, 0.1, here.decks.stratiform)
    above_deck_m = (
        above_ground_m + snapshot.site_elevation_m - here.decks.base_m - here.decks.depth_m
    )
    in_cloud += here.turbulence * (1.0 - smoothstep(0.0, 1000.0, above_deck_m))
    return np.minimum(mechanical + in_cloud + stirred.turbulence, 1.0)


def _sunlight(snapshot: Snapshot, here: Here, points_m: Floats, above_site_m: Values) -> Values:
    now, to_sun = here.now, snapshot.to_sun
    risen = smoothstep(-0.833, 0.0, here.sun_elevation_deg)
    if not risen.any() or not points_m.size:
        return 0.0 * np.abs(above_site_m)
    if snapshot.locality:
        to_sun = snapshot.locality.shadows_from(*points_m.reshape(-1, 3)[0, :2])
    # The earth's curve keeps a level beam's path through fog finite.
    slant = 1.0 / max(to_sun[2], 0.01)
    fog = now.fog_per_m * fog_above_m(above_site_m, now.fog_depth_m) * slant
    return risen * np.exp(-snapshot.clouds.sun_column(points_m, to_sun) - fog)
