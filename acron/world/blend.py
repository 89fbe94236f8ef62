"""The weighted set of scenarios that a world plays, with its commands applied."""

import math
from collections.abc import Iterable
from functools import cached_property, partial

from acron.core.boxes import Box
from acron.core.interpolation import mix
from acron.physics.wind import as_complex
from acron.regional import Report
from acron.regional.cloud_layers.plan import CloudLayers, blend_layer_plans
from acron.regional.convection.sampling import ConvectionParams
from acron.regional.effect_volumes.settings import EffectVolume
from acron.regional.effect_volumes.volume import VolumeSet
from acron.regional.placed_clouds.placed_cloud import PlacedCloud, rains
from acron.regional.placed_clouds.settings import Placement
from acron.regional.precipitation import LayerRain
from acron.regional.terrain_following import BaseFollowing, smoothed_relief
from acron.regional.wind.advection import Drift
from acron.scenario.schema import Scenario
from acron.site import Background, State
from acron.site.blended import ForcingBlend, ForcingShare
from acron.site.mixing import wind_of
from acron.storms.cell import Cell
from acron.storms.storm import Storm
from acron.terrain import Terrain
from acron.upper_air.wind import deck_ratio, hemisphere_of
from acron.world.commands import CommandState
from acron.world.compiled_scenario import CompiledScenario
from acron.world.sampling.anomaly import AnomalyField, CelestialDirections, OverrideWeights
from acron.world.storm_index import StormIndex

_FALLING = ("rain_mm_h", "snow_mm_h")
_IN_STATE = (*_FALLING, "visibility_m", "light")


def changes_state(
    volumes: Iterable[EffectVolume], clouds: Iterable[Placement], names: Iterable[str] = _IN_STATE
) -> bool:
    """Return whether a placed layer rains, or an effect volume sets one of these quantities."""
    is_set = (getattr(volume, name) is not None for volume in volumes for name in names)
    return any(is_set) or any(map(rains, clouds))


class Blend:
    """A `CommandState` compiled to the site's forcing, the storms and the cloud layers.

    A blend holds no state. `previous` only saves compiling again the entries that are unchanged.
    """

    def __init__(
        self,
        command_state: CommandState,
        initial: Scenario,
        terrain: Terrain,
        previous: "Blend | None" = None,
    ) -> None:
        self.command_state, self._initial, self.terrain = command_state, initial, terrain
        self._volumes: dict[int, VolumeSet | None] = {}
        same = {compiled.entry: compiled for compiled in previous.compiled} if previous else {}
        self.compiled: list[CompiledScenario] = [
            same.get(entry) or CompiledScenario(entry, initial, terrain)
            for entry in command_state.entries
        ]
        self.storms = {name: storm for one in self.compiled for name, storm in one.storms.items()}
        for spawned in command_state.spawned:
            storm = self.compiled[-1].with_sky_settings(spawned.storm(initial.site.seed))
            self.storms[f"spawned {spawned.number}"] = storm
        lift = command_state.target.scenario.lift
        self._placed = [
            (added.forms, added.placed_cloud(initial.site, terrain, lift))
            for added in command_state.clouds
        ]
        self.has_unadvected_wind = any(one.unadvected_winds for one in self.compiled)
        self.storm_index = None
        if any(one.has_skies for one in self.compiled):
            self.storm_index = StormIndex(
                partial(_indexed_storms, self.compiled), terrain, command_state.start_s
            )

    @property
    def cells(self) -> dict[str, Cell]:
        return {name: storm.cell for name, storm in self.storms.items()}

    @property
    def forcing_blend(self) -> ForcingBlend:
        spans = self.command_state.spans
        commits_s = sorted({at_s for span in spans for at_s in span.commits_s})
        settled_s = max((span.end_s for span in spans), default=-math.inf)
        cells = tuple(self.cells.values())
        return ForcingBlend(
            start_s=self.command_state.start_s,
            cells=cells,
            parts=self._parts,
            commits_s=tuple(commits_s),
            settled_s=settled_s,
            find_cells=self._cells_near_site if self.storm_index else None,
            had_cells=bool(self.command_state.spawns or self.command_state.target.number),
        )

    @cached_property
    def changes_state(self) -> bool:
        """Whether the `State` may at some time differ from the site model's."""
        return self._may_set(_IN_STATE)

    @cached_property
    def precipitates_locally(self) -> bool:
        """Whether a volume or a layer may at some time change what falls."""
        return self._may_set(_FALLING)

    @cached_property
    def settled_s(self) -> float:
        """The clock from which `volumes` and `clouds` stay the same."""
        spans = [*self.command_state.spans, *(forms for forms, _ in self._placed)]
        return max((span.end_s for span in spans), default=-math.inf)

    def active(self, clock_s: float) -> list[tuple[float, CompiledScenario]]:
        """Return the weight and the compiled scenario of each entry that has weight at a time."""
        pairs = zip(self.command_state.weights(clock_s), self.compiled, strict=True)
        return [(weight, one) for weight, one in pairs if weight > 0.0]

    def active_scenarios(self, clock_s: float) -> list[tuple[float, Scenario]]:
        """Return the weight and the `Scenario` of each entry that is `active`."""
        return [(weight, one.entry.scenario) for weight, one in self.active(clock_s)]

    def deck_wind_mps(self, now: Background) -> complex:
        """Return the wind at the low deck, as east + 1j × north, even if advection is off."""
        steering_mps = complex(now.steering_east_mps, now.steering_north_mps)
        unadvected_mps = self.unadvected_wind_mps(
            now.clock_s, now.ambient_wind_mps, now.ambient_wind_from_deg
        )
        return deck_ratio(now.hemisphere) * steering_mps + unadvected_mps

    def unadvected_wind_mps(self, clock_s: float, speed_mps: float, from_deg: float) -> complex:
        """Return the part of the deck's wind that advects nothing, given the wind at 10 m."""
        if not self.has_unadvected_wind:
            return 0j
        low_mps, overridden = (
            as_complex(speed_mps, from_deg),
            self.command_state.wind.at(clock_s)[0],
        )
        override_mps = deck_ratio(hemisphere_of(self._initial.site.latitude_deg)) * low_mps
        parts_mps = (
            weight * mix(winds.drift_mps(low_mps), override_mps, overridden)
            for weight, one in self.active(clock_s)
            if (winds := one.unadvected_winds)
        )
        return complex(sum(parts_mps))

    def sky(self, now: Background) -> tuple[CloudLayers, Report | None]:
        """Return the cloud layers over the site, and the METAR report of the heaviest entry."""
        skies = [(weight, *one.sky_at(now.clock_s)) for weight, one in self.active(now.clock_s)]
        mixed = blend_layer_plans([(weight, plan) for weight, plan, _ in skies], now)
        return mixed, max(skies, key=lambda sky: sky[0])[2]

    def anomaly(
        self,
        now: Background,
        site: State,
        celestial: CelestialDirections,
        sky: CloudLayers,
        single_cumulus_share: float,
    ) -> AnomalyField | None:
        """Return the field of anomalies from the site's weather, or None if there are none."""
        active = self.active(now.clock_s)
        fields = tuple((weight, one.field) for weight, one in active if one.field)
        winds = tuple((weight, one.winds) for weight, one in active if one.winds)
        if not (fields or winds):
            return None
        cover_share, (cover, _) = self.command_state.cover.at(now.clock_s)
        return AnomalyField(
            fields=fields,
            winds=winds,
            origin=self._initial.site,
            site_m=self._initial.terrain.land.site_elevation_m,
            now=now,
            site=site,
            celestial=celestial,
            sky=sky._replace(sheets=tuple(sheet.veiled() for sheet in sky.sheets)),
            override_weights=OverrideWeights(
                cover_share=cover_share,
                cover=cover,
                wind_share=self.command_state.wind.at(now.clock_s)[0],
            ),
            single_cumulus_share=single_cumulus_share,
        )

    def base_following(self, clock_s: float) -> BaseFollowing | None:
        """Return how the low deck's base follows the land, if it does."""
        land, active = self.terrain, self.active(clock_s)
        share = sum(weight * one.base_follows_land for weight, one in active)
        relief = smoothed_relief(land) if share else None
        return relief and BaseFollowing(
            relief=relief, site_m=float(land.site_elevation_m), share=float(share)
        )

    def convection(self, clock_s: float) -> ConvectionParams:
        """Return the blend of the entries' `[convection]` tables."""
        tables = [(weight, one.convection) for weight, one in self.active(clock_s)]
        return ConvectionParams.of(tables, 1.0 - self.command_state.cover.at(clock_s)[0])

    def clouds(self, clock_s: float) -> list[tuple[float, PlacedCloud]]:
        """Return how far each placed cloud has formed, and the cloud."""
        placed = [(weight, cloud) for weight, one in self.active(clock_s) for cloud in one.clouds]
        added = ((forms.progress(clock_s), one) for forms, one in self._placed)
        return placed + [(share, one) for share, one in added if share > 0.0]

    def layer_rains(self, now: Background, offset_m: Drift) -> tuple[LayerRain, ...]:
        """Return the rain of the placed layers, after advection by `offset_m`."""
        if not self.precipitates_locally:
            return ()
        return tuple(
            layer_rain
            for share, one in self._raining(now.clock_s)
            for over_land in [one.over_land(self.base_following(now.clock_s), offset_m)]
            for layer_rain in over_land.layer_rains(share * now.plan_share, offset_m)
        )

    def layer_rains_over_site(self, clock_s: float) -> list[tuple[LayerRain, bool]]:
        """Return each layer's rain, unadvected, at its height over the site, and if it drifts."""
        return [
            (layer_rain, one.drifts)
            for share, one in self._raining(clock_s)
            for over_site in [one.over_land(self.base_following(clock_s), one.drift_to_site_m)]
            for layer_rain in over_site.layer_rains(share, (0.0, 0.0))
        ]

    def volumes(self, clock_s: float) -> VolumeSet | None:
        """Return the effect volumes of the heaviest entry, and those that commands added."""
        entry = max(self.active(clock_s), key=lambda pair: pair[0])[1].entry
        if entry.number not in self._volumes:
            site = entry.scenario.site
            placed = [
                (one, one.place_m(site), entry.drift_m) for one in entry.scenario.effect_volumes
            ]
            placed += [
                (added.volume, added.volume.place_m(self._initial.site), added.drift_m)
                for added in self.command_state.effect_volumes
            ]
            self._volumes[entry.number] = VolumeSet.of(placed) if placed else None
        return self._volumes[entry.number]

    def _raining(self, clock_s: float) -> list[tuple[float, PlacedCloud]]:
        return [(share, one) for share, one in self.clouds(clock_s) if rains(one.placement)]

    def _may_set(self, names: tuple[str, ...]) -> bool:
        command_state = self.command_state
        volumes = [added.volume for added in command_state.effect_volumes]
        clouds = [added.placement for added in command_state.clouds]
        for entry in command_state.entries:
            volumes += entry.scenario.effect_volumes
            clouds += entry.scenario.clouds
        return changes_state(volumes, clouds, names)

    def _cells_near_site(self, from_s: float, to_s: float) -> list[Cell]:
        return [cell for one in self.compiled for cell in one.cells_near_site(from_s, to_s)]

    def _parts(self, clock_s: float) -> list[ForcingShare]:
        parts = [
            ForcingShare(weight=weight, forcing=one.forcing) for weight, one in self.active(clock_s)
        ]
        share, (cover, _) = self.command_state.cover.at(clock_s)
        parts = _split(parts, [part._replace(cover=cover) for part in parts], share)
        share, wind_mps = self.command_state.wind.at(clock_s)
        return _split(parts, [part._replace(wind=wind_of(*wind_mps)) for part in parts], share)


def _indexed_storms(
    compiled: list[CompiledScenario], box_m: Box, from_s: float, to_s: float
) -> tuple[Storm, ...]:
    return tuple(storm for one in compiled for storm in one.storms_within(box_m, from_s, to_s))


def _split(
    free: list[ForcingShare], overridden: list[ForcingShare], share: float
) -> list[ForcingShare]:
    if share in (0.0, 1.0):
        return overridden if share else free
    return [
        part._replace(weight=part.weight * weight)
        for parts, weight in ((free, 1.0 - share), (overridden, share))
        for part in parts
    ]
