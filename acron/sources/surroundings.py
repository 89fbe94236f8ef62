"""What a scenario tells the site model beyond its `Settings`."""

import datetime
from dataclasses import replace

from acron.climate.forcing import ClimateSource, old_snow_mm, past_air_c
from acron.physics import direction
from acron.physics.radiation import random_overlap
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.metar.timeline import Timeline
from acron.scenario.schema import Scenario
from acron.site import Surroundings
from acron.site.plan import planned_cell
from acron.site.prognostic import DECK_CLOSES_S
from acron.site.thermal_cover import USUAL_STRENGTH, ThermalForcing
from acron.sources.metar import reported_storms
from acron.sources.region import region_of
from acron.storms.settings import CellSettings
from acron.storms.storm import Storm, hail_share, heading_of, listed_storm

_CLIMATE_HISTORY_DAYS = 5  # for soil water and puddles
_SHOWN_AT_M = 22_000.0  # from the camera: a cumulonimbus asked for by its name alone


def surroundings_of(scenario: Scenario) -> Surroundings:
    """With these, a `Model` of the site has its `World`'s `State`, but for volumes and layers."""
    planned = site_surroundings(scenario)
    region = region_of(scenario, scenario.site, scenario.terrain.land, scenario.timeline)
    return region.surroundings(planned) if region else planned


def thermals_of(scenario: Scenario) -> ThermalForcing | None:
    table, sky = scenario.convection, scenario.sky
    if not table:
        return None
    if scenario.has_tiles:
        return ThermalForcing(
            0.0, 1.0 if table.strength is None else table.strength, table.blue_share, True
        )
    strength = USUAL_STRENGTH if table.strength is None else table.strength
    return ThermalForcing(strength, 0.0, table.blue_share, sky.genus is None and sky.cover is None)


def site_surroundings(scenario: Scenario, timeline: Timeline | None = None) -> Surroundings:
    """Those without its region. `timeline` takes the place of its own, once later reports come."""
    timeline = timeline or scenario.timeline
    storms = scenario_storms(scenario) + reported_storms(scenario, timeline)
    elevation_m = float(scenario.terrain.land.site_elevation_m)
    decks, climate = (
        LayerPlan.of(scenario.sky, scenario.site, scenario.wind_sounding, elevation_m),
        scenario.climate,
    )
    planned = Surroundings(
        elevation_m=elevation_m,
        cover=decks.cover,
        sheet_cover=decks.middle.cover,
        upper_cover=random_overlap(decks.middle.cover, decks.high.cover),
        base_above_m=None if decks.base_m is None else decks.base_m - elevation_m,
        steady_rain_mm_h=decks.steady_rain_mm_h,
        cells=tuple(storm.cell for storm in storms),
        rain_fade_s=DECK_CLOSES_S,
        sounding=scenario.sounding,
        wind_sounding=scenario.wind_sounding,
        thermals=thermals_of(scenario),
    )
    if timeline:
        return replace(planned, source=timeline.series, observed=True)
    if climate is None:
        return planned
    first_day = scenario.site.date - datetime.timedelta(_CLIMATE_HISTORY_DAYS)
    return replace(
        planned,
        source=ClimateSource(climate, scenario.site.seed),
        history_days=_CLIMATE_HISTORY_DAYS,
        old_snow_mm=old_snow_mm(climate, first_day),
        past_air_c=tuple(past_air_c(climate, first_day).tolist()),
    )


def scenario_storms(scenario: Scenario) -> tuple[Storm, ...]:
    """The planned cell, if the plan's rain needs one, and then those listed."""
    site, cloud, listed = scenario.site, scenario.storm, scenario.cells
    storms = []
    if site.rain_is_cell:
        speed_mps, radius_m = cloud.speed_and_radius(scenario.rain_window_s)
        cell = planned_cell(site, heading_of(cloud), speed_mps, radius_m, hail_share(cloud))
        storms.append(Storm(cell, cloud, site.seed))
    elif scenario.sky.genus == "cumulonimbus" and not listed:
        east, north, _ = direction(0.0, scenario.camera.bearing_deg)
        x_m, y_m, _ = scenario.camera.position_m
        ahead_m = x_m + _SHOWN_AT_M * float(east), y_m + _SHOWN_AT_M * float(north)
        listed = (CellSettings(life_h=6.0).model_copy(update={"position_m": ahead_m}),)
    return (
        *storms,
        *(
            listed_storm(cell, site.seed, site.start_hour_local, number)
            for number, cell in enumerate(listed)
        ),
    )
