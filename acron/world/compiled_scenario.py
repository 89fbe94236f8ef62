"""A blend entry's scenario, compiled to forcing, cloud layers and storms."""

from dataclasses import replace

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
from acron.regional.metar.timeline import Timeline
from acron.regional.placed_clouds.patterns import ShapingWind
from acron.regional.placed_clouds.placed_cloud import (
    PlacedCloud,
    VoxelKey,
    shaping_wind,
)
from acron.regional.placed_clouds.settings import Barrier, WaveClouds
from acron.regional.placed_clouds.voxels import placed_puffs
from acron.regional.wind.sampling import WindModel
from acron.scenario.schema import Scenario
from acron.site import Settings
from acron.site.forcing import Forcing
from acron.sources.metar import reported_decks, reported_storms
from acron.sources.region import region_of
from acron.sources.surroundings import scenario_storms, site_surroundings
from acron.storms.cell import Cell, blended_in, blended_out, delayed
from acron.storms.storm import Storm
from acron.terrain import Terrain
from acron.upper_air.wind import cloud_ratio, hemisphere_of, sounded_steering_mps, sounded_wind_mps
from acron.world.blend_entry import BlendEntry

# What a world keeps of its first scenario, whichever it blends to.
_HOME_KEYS = {
    *("year", "month", "day", "utc_offset_h", "latitude_deg", "longitude_deg"),
    *("roughness_m", "seed"),
}


def planned_wind(scenario: Scenario, terrain: Terrain, home: Settings) -> ShapingWind:
    """That of its `[site]` or `[wind]`, at the clouds' height."""
    site = scenario.site
    low_mps = as_complex(site.wind_mps, site.wind_from_deg)
    aloft_mps = planned_drift_mps(
        scenario.wind_sounding, low_mps, home.latitude_deg, terrain.site_elevation_m
    )
    if scenario.wind:
        winds = WindModel.of(scenario.wind, site, terrain, home)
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
    """What an act asks of the site and of the sky, in a world whose first scenario is `home`.

    All of it follows from the two, so it is made again after a command and never saved.
    """

    def __init__(self, entry: BlendEntry, home: Scenario, land: Terrain) -> None:
        self.entry, self._hemisphere = entry, hemisphere_of(home.site.latitude_deg)
        scenario, timeline = entry.scenario, entry.scenario.timeline
        for received in entry.received:
            timeline = timeline and timeline.then(received.dated, received.own_clock_s)
        self._timeline = timeline and _later(timeline, entry.delay_knots)

        elevation_m = float(land.site_elevation_m)
        decks = LayerPlan.of(
            scenario.sky,
            scenario.site,
            scenario.wind_sounding,
            float(scenario.terrain.land.site_elevation_m),
        )
        lift_m = elevation_m - decks.site_elevation_m
        self._plan = replace(
            decks,
            site_elevation_m=elevation_m,
            base_m=None if decks.base_m is None else decks.base_m + lift_m,
            streets_deg=LayerPlan.of(
                home.sky, home.site, home.wind_sounding, elevation_m
            ).streets_deg,  # others are another pattern
        )

        site = scenario.site.model_copy(update=home.site.model_dump(include=_HOME_KEYS))
        surroundings = site_surroundings(scenario, self._timeline)
        self.region = region_of(scenario, site, land, self._timeline, entry.delay_s)
        if self.region:
            surroundings = self.region.surroundings(surroundings)
            self._plan = replace(self._plan, varies=self.region.has_skies)
        self.forcing = Forcing(
            site, replace(surroundings, elevation_m=elevation_m, delay_s=entry.delay_s)
        )

        self.convection = ConvectionInputs(
            table=scenario.convection,
            thermals=surroundings.thermals,
            has_tiles=scenario.has_tiles,
            has_skies=bool(self.region and self.region.has_skies),
        )
        wind = planned_wind(scenario, land, site)
        self.clouds = [
            PlacedCloud.of(placement, scenario.site, land, wind, entry.drift_m)
            for placement in scenario.clouds
        ]

        named = {f"cell {number}": one for number, one in enumerate(scenario_storms(scenario))}
        for storm in reported_storms(scenario, timeline):  # by time, since old reports are dropped
            named[f"tower {storm.cell.placed_s:.0f}"] = storm
        self.storms = {
            f"act {entry.number} {name}": compiled
            for name, storm in named.items()
            if (compiled := self._in_blend(storm))
        }

    @property
    def idle_winds(self) -> WindModel | None:
        """Its `[wind]` table, if that carries nothing because `wind.drift` is off."""
        winds = self.region.winds if self.region else None
        return winds if winds and not winds.settings.drift else None

    def under_its_sky(self, storm: Storm) -> Storm:
        """With lightning only if the scenario allows it, from the scenario's cloud base."""
        cloud = storm.cloud
        if not self.entry.scenario.sky.lightning:
            cloud = cloud.model_copy(update={"flashes_per_min": 0.0})
        base_m = self._plan.base_m if storm.base_m is None else storm.base_m
        return replace(storm, cloud=cloud, base_m=base_m)

    def sky_at(self, clock_s: float) -> tuple[LayerPlan, Report | None]:
        """Its decks, and the METAR report that holds."""
        if not self._timeline:
            plan = self.region.decks(self._plan, clock_s) if self.region else self._plan
            return self._sheared(plan, clock_s), None
        last, coming, share = self._timeline.at(clock_s)
        report = (last if share < 0.5 else coming).report
        return self._sheared(reported_decks(self._plan, last, coming, share), clock_s), report

    def storm_index(self, box_m: Box, from_s: float, to_s: float) -> list[Storm]:
        """Its region's storms that pass over a box in a span of the world's clock."""
        delay_s = self.entry.delay_s
        storms = self.region.storms(box_m, from_s - delay_s, to_s - delay_s) if self.region else ()
        return [compiled for storm in storms if (compiled := self._in_blend(storm))]

    def passing(self, from_s: float, to_s: float) -> list[Cell]:
        """The cells of those that may do something at the site."""
        delay_s = self.entry.delay_s
        cells = self.region.passing(from_s - delay_s, to_s - delay_s) if self.region else ()
        return [lived for cell in cells if (lived := self._lived(cell))]

    def _sheared(self, plan: LayerPlan, clock_s: float) -> LayerPlan:
        """With its sheets as far from their usual drift as a sounding's wind has taken them."""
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

    def _lived(self, planned: Cell) -> Cell | None:
        entry = self.entry
        moved = delayed(planned, entry.delay_s)
        cell = blended_in(moved, entry.enters) if entry.enters else moved
        for span in entry.leaves:
            cell = cell and blended_out(cell, span)
        return cell

    def _in_blend(self, storm: Storm) -> Storm | None:
        cell = self._lived(storm.cell)
        return cell and self.under_its_sky(replace(storm, cell=cell))


def _later(timeline: Timeline, knots: int) -> Timeline:
    return replace(timeline, knots=tuple(knot + knots for knot in timeline.knots))
