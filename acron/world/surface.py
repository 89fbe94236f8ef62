"""The ground below any point of a snapshot, and the daylight that reaches the point."""

from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.conditions import Surface, Values
from acron.physics.curves import clamp
from acron.site.storm import overlay, rain_cooled, storm_dimming
from acron.terrain import Terrain
from acron.world.snapshot import Footprint, Snapshot

_SLOPE_OVER_M = 10.0
_CLEAR_BEAM_SHARE = 0.85


class Daylight(NamedTuple):
    cloud_cover: Values
    ghi_wm2: Values
    direct_share: Values


def daylight(snapshot: Snapshot, below: Footprint, z_m: Values, sunlight: Values) -> Daylight:
    """The cloud overhead, and the sunshine on a level plate in the beam that `sunlight` gives."""
    deck = below.here.decks
    under_deck = 1.0 - clamp((z_m - deck.base_m) / deck.depth_m, 0.0, 1.0)
    # Thermals' clouds are no part of the deck that is drawn, but the site still counts them.
    low_cover = below.here.now.deck_cover if snapshot.convection else deck.cover
    cover = overlay(low_cover * under_deck, below.cells.shade * (1.0 - sunlight))
    for sheet, share in zip(snapshot.clouds.sheets, deck[4::2], strict=False):
        cover = overlay(cover, share * (1.0 - sunlight) * (z_m < sheet.height_m))
    darkness = below.ground.storm_darkness * under_deck
    # Cloud turns some beam into diffuse light: a full overcast leaves the site model's quarter.
    diffuse = (1.0 - _CLEAR_BEAM_SHARE + 0.1 * cover) * storm_dimming(darkness)
    beam = _CLEAR_BEAM_SHARE * sunlight
    return Daylight(cover, below.here.clear_ghi_wm2 * (beam + diffuse), beam / (beam + diffuse))


def surface(
    snapshot: Snapshot, terrain: Terrain, below: Footprint, x_m: Values, y_m: Values, z_m: Values
) -> Surface:
    """The ground at places, under points at a height."""
    now, here, ground = below.here.now, below.here, below.ground
    height_m = terrain.height_m(x_m, y_m)
    east_m = terrain.height_m(x_m + _SLOPE_OVER_M, y_m) - height_m
    north_m = terrain.height_m(x_m, y_m + _SLOPE_OVER_M) - height_m

    low_c, low_dew_c = rain_cooled(now.open_air_c, now.open_dew_point_c, below.cells.chill)
    air_c = physics.air_aloft_c(low_c, snapshot.site_elevation_m, height_m)
    open_mps = physics.wind_vector(now.open_wind_mps, now.open_wind_from_deg)
    wind_mps = now.gustiness * np.hypot(
        open_mps[0] + below.cells.outflow_east_mps, open_mps[1] + below.cells.outflow_north_mps
    )
    cover = overlay(now.open_cover, below.cells.shade)
    passed = physics.cloud_transmission(cover) * storm_dimming(ground.storm_darkness)
    ghi_wm2 = here.clear_ghi_wm2 * passed
    land, everywhere = snapshot.land, np.zeros_like(height_m)[()]
    return Surface(
        above_ground_m=np.maximum(z_m - height_m, 0.0),
        land_cover=terrain.land_cover(x_m, y_m),
        slope_deg=np.degrees(np.arctan2(np.hypot(east_m, north_m), _SLOPE_OVER_M)),
        air_c=air_c,
        relative_humidity=physics.relative_humidity(air_c, low_dew_c),
        pressure_hpa=physics.pressure_aloft_hpa(
            here.pressure_hpa, now.open_air_c, snapshot.site_elevation_m, height_m
        ),
        wind_mps=wind_mps,
        net_radiation_wm2=physics.net_radiation_wm2(ghi_wm2, air_c, low_dew_c, cover),
        wetness=ground.wetness,
        snow_cover=ground.snow_cover,
        soil_moisture=np.maximum(land.soil_moisture, ground.puddles),
        frost_depth_m=land.frost_depth_m + everywhere,
        thaw_depth_m=land.thaw_depth_m + everywhere,
        river_flow_m3_s=land.river_flow_m3_s + everywhere,
        river_rise_m=land.river_rise_m + everywhere,
    )
