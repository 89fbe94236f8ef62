"""Every effect that applies at a point, worked out from its conditions."""

import math
from dataclasses import dataclass, fields, replace

import numpy as np

from acron.core.conditions import Conditions, Surface, Values
from acron.effects import air, fire, ground, heat, machines, optics, people, radio, water
from acron.effects.limits import LIMITS, admit, plain
from acron.physics import log_wind_ratio
from acron.terrain import LandCover

Report = dict[str, Values]

_AT_2_M = float(log_wind_ratio(2.0, 0.015))  # over FAO-56's short grass
_FUELS = {
    LandCover.GRASS: fire.GRASS_FUEL,
    LandCover.CROP: fire.GRASS_FUEL,
    LandCover.SHRUB: fire.GRASS_FUEL,
    LandCover.WOOD: fire.FOREST_FUEL,
    LandCover.CONIFER: fire.FOREST_FUEL,
}
_FUEL_BY_COVER = np.array([_FUELS.get(cover, 0.0) for cover in LandCover])
_SNOWY = np.isin(list(LandCover), (LandCover.SNOW, LandCover.GLACIER))
_FIRM = _SNOWY | np.isin(list(LandCover), (LandCover.ROAD, LandCover.TOWN, LandCover.ROCK))
_SODDEN = np.isin(list(LandCover), LandCover.MARSH)
_THINNEST_HPA = LIMITS["pressure_hpa"].low


@dataclass(frozen=True)
class Assumptions:
    """The inputs of a report that the weather does not give."""

    ozone_du: float = 300.0
    slip: float = 0.2
    required_kpa: float = 300.0  # the cone index that a vehicle needs
    distance_m: float = 10_000.0  # of a radio link in the open
    frequency_hz: float = 150e6
    budget_db: float = radio.HANDHELD_BUDGET_DB
    sky_wave_hz: float = 5e6
    sunspots: float = 100.0
    seed: int = 0  # of solar flares
    fetch_m: float = math.inf
    port: water.Port = water.SYNTHETIC_PORT

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.name in LIMITS:
                admit(field.name, getattr(self, field.name))


_USUAL = Assumptions()


def report(conditions: Conditions, assumptions: Assumptions = _USUAL) -> Report:
    """Return the effects at a point, and on the ground below it, by name.

    An effect that does not apply is left out: hypoxia low down, fire on a road, traction on a lake.
    For many points each value is an array, with NaN or "" where it does not apply.
    """
    if np.any(thinner := (conditions.pressure_hpa > 0) & (conditions.pressure_hpa < _THINNEST_HPA)):
        # A world gives such air from about 75 km up.
        pressure_hpa = np.where(thinner, _THINNEST_HPA, conditions.pressure_hpa)
        conditions = replace(conditions, pressure_hpa=pressure_hpa)
    surface = conditions.surface
    wind_mps = np.asarray(conditions.wind_mps)
    speed_mps = body_mps = np.hypot(wind_mps[..., 0], wind_mps[..., 1])
    ducting = 0.0
    below: Report = {}
    if surface is not None:
        # Whoever stands on the ground does not feel the still air at their feet.
        speed_mps = np.maximum(speed_mps, surface.wind_mps * (surface.above_ground_m < 10.0))
        body_mps = np.maximum(body_mps, surface.wind_mps * (surface.above_ground_m < 2.0) * _AT_2_M)
        below = _land(surface, assumptions) | _water(conditions.time_s, surface, assumptions)
        ducting = radio.ducting_index(
            surface.relative_humidity, surface.wind_mps, surface.net_radiation_wm2
        ) * np.exp(-surface.above_ground_m / 300.0)

    at_point = _air(conditions, speed_mps)
    found = (
        at_point
        | _people(conditions, speed_mps, body_mps, assumptions)
        | _machines(conditions, at_point["air_density_kg_m3"], ducting, assumptions)
        | below
    )
    shape = np.shape(conditions.air_c)
    if shape:
        return {name: np.broadcast_to(value, shape) for name, value in found.items()}
    return {name: plain(value) for name, value in found.items() if value is not None}


def _where(applies: Values, value: Values, blank: float | str = math.nan) -> Values:
    if np.ndim(applies):
        return np.where(applies, value, blank)
    return value if applies else None


def _air(here: Conditions, wind_mps: Values) -> Report:
    moist = here.air_c, here.relative_humidity
    density_kg_m3 = air.air_density(*moist, here.pressure_hpa)
    edr = air.edr_index(here.turbulence)
    return {
        "vapour_pressure_hpa": air.vapour_pressure_hpa(*moist),
        "virtual_temperature_k": air.virtual_temperature_k(*moist, here.pressure_hpa),
        "air_density_kg_m3": density_kg_m3,
        "wet_bulb_c": air.wet_bulb_c(*moist, here.pressure_hpa),
        "pressure_altitude_m": air.pressure_altitude_m(here.pressure_hpa),
        "density_altitude_m": air.density_altitude_m(density_kg_m3),
        "rain_extinction_per_m": optics.rain_extinction_per_m(here.rain_mm_h),
        "visibility_index": optics.visibility_index(here.visibility_m),
        "edr_index": edr,
        "turbulence_class": air.turbulence_class(edr),
        "smoke_dispersal_index": fire.smoke_dispersal_index(
            *moist, wind_mps, here.turbulence, here.precipitation_mm_h
        ),
        "persistence_index": fire.persistence_index(*moist, wind_mps),
    }


def _people(here: Conditions, wind_mps: Values, body_mps: Values, given: Assumptions) -> Report:
    sunshine = here.ghi_wm2, here.direct_share, here.sun_elevation_deg
    conscious_s = people.useful_consciousness_s(here.pressure_hpa)
    return {
        "wbgt_c": heat.wbgt_c(
            here.air_c, here.relative_humidity, here.pressure_hpa, body_mps, *sunshine
        ),
        "wind_chill_c": people.wind_chill_c(here.air_c, wind_mps),
        "uv_index": people.uv_index(
            here.sun_elevation_deg, given.ozone_du, here.altitude_m, here.cloud_cover
        ),
        "useful_consciousness_s": _where(np.isfinite(conscious_s), conscious_s),
    }


def _machines(here: Conditions, density: Values, ducting: Values, given: Assumptions) -> Report:
    loss_db = radio.path_loss_db(
        given.distance_m, given.frequency_hz, here.air_c, here.relative_humidity, ducting
    )
    sky_wave = given.sky_wave_hz, here.sun_elevation_deg, given.sunspots
    flare_db = radio.flare_index_db(here.time_s, *sky_wave, given.seed)
    return {
        "engine_power_index": machines.engine_power_index(density),
        "turbo_power_index": machines.turbo_power_index(density),
        "ducting_index": ducting,
        "path_loss_db": loss_db,
        "link_margin_db": radio.link_margin_db(loss_db, given.budget_db),
        "propagation_index": radio.propagation_index(loss_db, given.budget_db),
        "ionospheric_absorption_index_db": radio.ionospheric_absorption_index_db(
            *sky_wave, flare_db
        ),
    }


def _land(below: Surface, given: Assumptions) -> Report:
    frost = below.frost_depth_m, below.thaw_depth_m
    # As plain numbers: numpy compares with an enum's member ten times more slowly.
    land = below.land_cover != LandCover.WATER.value
    firm = _FIRM[below.land_cover]
    soil = land & ~firm
    moisture = np.maximum(below.soil_moisture, _SODDEN[below.land_cover])
    snow_cover = np.maximum(below.snow_cover, _SNOWY[below.land_cover])
    state = machines.surface_state(below.air_c, below.wetness, moisture, snow_cover, *frost, firm)
    cone_kpa = ground.cone_index_kpa(moisture, *frost)
    fuel = _FUEL_BY_COVER[below.land_cover] * (1.0 - below.snow_cover)
    moisture_percent = fire.fuel_moisture_index_percent(below.relative_humidity, below.wetness)
    excess_c = optics.ground_excess_c(below.net_radiation_wm2, below.wind_mps)
    weather = below.air_c, below.relative_humidity, below.pressure_hpa, below.wind_mps * _AT_2_M
    return {
        "penman_monteith_mm_h": air.penman_monteith_mm_h(*weather, below.net_radiation_wm2),
        "seeing_index": optics.seeing_index(
            optics.refractive_structure(
                below.air_c, below.pressure_hpa, excess_c, below.above_ground_m
            )
        ),
        "surface_state": _where(land, state, ""),
        "traction_index": _where(land, machines.traction_index(given.slip, state)),
        "cone_index_kpa": _where(soil, cone_kpa),
        "passability_index": _where(soil, ground.passability_index(cone_kpa, given.required_kpa)),
        "frost_depth_m": _where(land, below.frost_depth_m),
        "thaw_depth_m": _where(land, below.thaw_depth_m),
        "avalanche_slope_index": _where(
            land & (snow_cover > 0.0), ground.avalanche_slope_index(below.slope_deg)
        ),
        "fire_spread_index_mps": _where(
            fuel > 0.0,
            fire.fire_spread_index_mps(below.wind_mps, moisture_percent, below.slope_deg, fuel),
        ),
    }


def _water(time_s: Values, below: Surface, given: Assumptions) -> Report:
    return {
        "river_flow_m3_s": below.river_flow_m3_s,
        "river_rise_m": below.river_rise_m,
        "beaufort_number": water.beaufort_number(below.wind_mps),
        "wave_height_m": water.wave_height_m(below.wind_mps, given.fetch_m),
        "tide_m": water.tide_m(time_s, given.port),
    }
