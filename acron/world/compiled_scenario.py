"""A blend entry's scenario, compiled to forcing, cloud layers and storms."""

from dataclasses import replace
from typing import Any

import numpy as np

from acron.atmosphere import Sheet
from acron.core.boxes import Box
from acron.core.errors import InputError
from acron.core.settings import SettingsError
from acron.core.units import HOUR_S
from acron.physics.wind import as_complex
from acron.regional import Report
from acron.regional.cloud_layers.plan import LayerPlan, planned_drift_mps
from acron.regional.convection.sampling import ConvectionInputs
from acron.regional.placed_clouds.patterns import ShapingWind
from acron.regional.placed_clouds.placed_cloud import PlacedCloud, VoxelKey, shaping_wind
from acron.regional.placed_clouds.settings import Barrier, WaveClouds
from acron.regional.placed_clouds.voxels import placed_puffs
from acron.regional.wind.sampling import WindModel
from acron.scenario.schema import Scenario
from acron.site import Settings, Surroundings
from acron.site.forcing import ForcingTables
from acron.sources.base import WeatherSource
from acron.sources.plan import cell_in_view, planned_storms
from acron.sources.surroundings import site_surroundings, thermal_forcing
from acron.storms.cell import Cell, blended_in, blended_out, delayed
from acron.storms.storm import Storm
from acron.terrain import Terrain
from acron.upper_air.wind import cloud_ratio, hemisphere_of, sounded_steering_mps, sounded_wind_mps
from acron.world.blend_entry import BlendEntry


def planned_wind(scenario: Scenario, terrain: Terrain, initial: Settings) -> ShapingWind:
    """Return the wind of a scenario's `[site]` or `[wind]` table, at the clouds' height."""
    site = scenario.site
    low_mps = as_complex(site.wind_mps, site.wind_from_deg)
    aloft_mps = planned_drift_mps(
        scenario.wind_sounding, low_mps, initial.latitude_deg, terrain.site_elevation_m
    )
    if scenario.wind:
        winds = WindModel.of(scenario.wind, site, terrain, initial)
        aloft_mps = winds.drift_mps(winds.low_mps(low_mps))
    return shaping_wind(aloft_mps, scenario.lift)


def check_hills(scenario: Scenario) -> None:
    """Refuse barrier and wave clouds that find no hill on its own land, unless that is level."""
    terrain, problems = scenario.terrain.land, []
    for number, placement in enumerate(scenario.clouds):
        if isinstance(placement, Barrier | WaveClouds) and np.ptp(terrain.heights.grid_m) > 0.0:
            wind = planned_wind(scenario, terrain, scenario.site)
            try:
                placed_puffs(*VoxelKey.of(placement, scenario.site, terrain, wind))
            except InputError as error:
                problems.append((f"clouds.{number}", str(error)))
    if problems:
        raise SettingsError(*problems)


class CompiledScenario:
    """A blend entry's forcing, cloud layers and storms, in a world that began with `initial`.

    All of it is derived from those two, so it is rebuilt after a command and never saved.
    """

    def __init__(self, entry: BlendEntry, initial: Scenario, land: Terrain) -> None:
        self.entry, self._hemisphere = entry, hemisphere_of(initial.site.latitude_deg)
        scenario, reports = entry.scenario, [(one.dated, one.own_clock_s) for one in entry.received]
        source = self._source = scenario.open_source(initial, land, entry.delay_s, reports)
        site, self.field = source.context.site, source.field
        self.has_skies = bool(self.field and self.field.has_skies)
        self.winds, self.surroundings = _winds_and_surroundings(scenario, source)
        self.forcing = ForcingTables(site, self.surroundings)
        self.convection = ConvectionInputs(
            table=scenario.convection,
            thermals=self.surroundings.thermals,
            has_tiles=bool(self.field and self.field.sets_convection),
            has_skies=self.has_skies,
        )
        wind = planned_wind(scenario, land, site)
        self.clouds = [
            PlacedCloud.of(placement, scenario.site, land, wind, entry.drift_m)
            for placement in scenario.clouds
        ]
        self.storms = {  # a saved world holds these names
            f"act {entry.number} {name}": in_blend
            for name, storm in _named_storms(scenario, source).items()
            if (in_blend := self._in_blend(storm))
        }

    @property
    def unadvected_winds(self) -> WindModel | None:
        """The `[wind]` table's model, if it advects nothing because `wind.drift` is off."""
        return self.winds if self.winds and not self.winds.settings.drift else None

    @property
    def base_follows_land(self) -> bool:
        """Whether the low deck's base rises over high land. One that is given does not."""
        is_free = self.entry.scenario.sky.base_m is None
        return is_free and (not self.field or self.field.base_follows_land)

    def with_sky_settings(self, storm: Storm) -> Storm:
        """Return a storm with the scenario's cloud base, and lightning only if that allows it."""
        cloud = storm.cloud
        if not self.entry.scenario.sky.lightning:
            cloud = cloud.model_copy(update={"flashes_per_min": 0.0})
        base_m = self._source.context.layers.base_m if storm.base_m is None else storm.base_m
        return replace(storm, cloud=cloud, base_m=base_m)

    def sky_at(self, clock_s: float) -> tuple[LayerPlan, Report | None]:
        """Return the cloud layers over the site, and the METAR report that holds."""
        source, plan = self._source, self._source.layers(clock_s)
        if self.field:
            plan = self.field.site_layers(plan, clock_s, source.context.middle_height_m)
            plan = replace(plan, varies=self.has_skies)
        return self._sheared(plan, clock_s), source.report(clock_s)

    def storms_within(self, box_m: Box, from_s: float, to_s: float) -> list[Storm]:
        """Return the field's storms that pass over a box in an interval of the world's clock."""
        delay_s = self.entry.delay_s
        storms = self._source.storms_within(box_m, from_s - delay_s, to_s - delay_s)
        return [in_blend for storm in storms if (in_blend := self._in_blend(storm))]

    def cells_near_site(self, from_s: float, to_s: float) -> list[Cell]:
        """Return the cells of the field's storms that may affect the site."""
        delay_s = self.entry.delay_s
        cells = self._source.cells_near_site(from_s - delay_s, to_s - delay_s)
        return [retimed for cell in cells if (retimed := self._retimed(cell))]

    def _sheared(self, plan: LayerPlan, clock_s: float) -> LayerPlan:
        """Return the plan with its sheets offset from their usual drift by a sounding's wind."""
        scenario, hemisphere = self.entry.scenario, self._hemisphere
        sounding = scenario.wind_sounding
        if not sounding:
            return plan
        age_s = clock_s - self.entry.delay_s - scenario.site.start_hour_local * HOUR_S
        steering_mps = sounded_steering_mps(sounding, hemisphere, plan.site_elevation_m)

        def moved(sheet: Sheet) -> Sheet:
            usual_mps = cloud_ratio(hemisphere, sheet.height_m) * steering_mps
            offset_m = age_s * (sounded_wind_mps(sounding, sheet.height_m) - usual_mps)
            return replace(sheet, offset_m=(offset_m.real, offset_m.imag))

        return replace(plan, middle=moved(plan.middle), high=moved(plan.high))

    def _retimed(self, planned: Cell) -> Cell | None:
        """Return a cell on the world's clock, grown and decayed with the blend, if it lives."""
        entry = self.entry
        moved = delayed(planned, entry.delay_s)
        cell = blended_in(moved, entry.enters) if entry.enters else moved
        for span in entry.leaves:
            cell = cell and blended_out(cell, span)
        return cell

    def _in_blend(self, storm: Storm) -> Storm | None:
        cell = self._retimed(storm.cell)
        return cell and self.with_sky_settings(replace(storm, cell=cell))


def surroundings_of(scenario: Scenario) -> Surroundings:
    """Return the inputs with which a site `Model` has the same `State` as a `World`.

    Effect volumes and placed layers are left out.
    """
    source = scenario.open_source(scenario, scenario.terrain.land)
    return _winds_and_surroundings(scenario, source)[1]


def _winds_and_surroundings(
    scenario: Scenario, source: WeatherSource[Any]
) -> tuple[WindModel | None, Surroundings]:
    context, sky, winds, thermals = source.context, scenario.sky, None, None
    if scenario.wind:
        winds = WindModel.of(scenario.wind, scenario.site, context.land, context.site)
        winds = winds.with_gusts(source.gusts())
    if scenario.convection:
        is_deck_given = sky.genus is not None or sky.cover is not None
        thermals = thermal_forcing(scenario.convection, source, is_deck_given)
    return winds, replace(
        site_surroundings(source, winds),
        cells=tuple(storm.cell for storm in _named_storms(scenario, source).values()),
        sounding=scenario.sounding,
        thermals=thermals,
    )


def _named_storms(scenario: Scenario, source: WeatherSource[Any]) -> dict[str, Storm]:
    site, cells, camera = scenario.site, scenario.cells, scenario.camera
    if scenario.sky.genus == "cumulonimbus" and not (cells or site.rain_is_cell):
        cells = (cell_in_view(camera.position_m, camera.bearing_deg),)
    planned = planned_storms(site, scenario.storm, cells)
    return {f"cell {number}": storm for number, storm in enumerate(planned)} | source.storms()
