"""Building a `Snapshot`: the one place where the site, the clouds and the land meet."""

import datetime
from functools import partial

from acron import physics
from acron.atmosphere import Clouds, WeatherField
from acron.core.conditions import Vector
from acron.core.jit.kernels import kernel
from acron.core.units import DAY_S
from acron.regional.cloud_layers.plan import CloudLayers
from acron.regional.convection.population import TRAIL_STEP_S
from acron.regional.convection.sampling import Convection
from acron.regional.effect_volumes.sampling import ActiveVolumes
from acron.regional.placed_clouds.placed_cloud import PlacedCloud
from acron.regional.terrain_following import raise_storm_clouds, terrain_following_decks
from acron.regional.wind.orographic_sampling import OrographicLift
from acron.site import Background
from acron.storms.lightning import Lightning
from acron.storms.storm import StormShapeCache, shafts_of
from acron.world.sampling.anomaly import CelestialDirections
from acron.world.sampling.upper_air import UpperAir
from acron.world.simulation import Simulation
from acron.world.snapshot import Snapshot
from acron.world.storm_index import search_box_of


class SnapshotBuilder:
    """A builder of snapshots. It caches only what is slow: cloud voxels and lightning."""

    def __init__(self, simulation: Simulation, field: WeatherField) -> None:
        self._simulation, self._field = simulation, field
        site = self._site = simulation.scenario.site
        self._elevation_m = float(simulation.blend.terrain.site_elevation_m)
        self._midnight = site.midnight
        day = physics.day_of_year(site.year, site.month, site.day)
        self._midnight_days = float(physics.days_since_j2000(day, 0, site.utc_offset_h, site.year))
        self._storms = StormShapeCache(())
        self._placed: list[tuple[float, PlacedCloud]] = []
        self._use_current_blend()

    def snapshot(self, revision: int, time_scale: float, metar_failure: str | None) -> Snapshot:
        """Return the weather at the end of the simulation's last step."""
        simulation, site = self._simulation, self._site
        if simulation.blend is not self._blend:
            self._use_current_blend()
        model, land_state = simulation.model, simulation.land_state
        state, now = model.current, model.background
        (deck, sheets, shown), metar = self._blend.sky(now)
        params = self._blend.convection(now.clock_s)
        placed = self._placed = self._placed_clouds(state.sim_s, now)
        offset_m = deck.offset_m
        living = self._storms.living(model.cell_states)
        base_following = self._blend.base_following(now.clock_s)
        placed = [(share, one.over_land(base_following, offset_m)) for share, one in placed]
        heroes = raise_storm_clouds(
            self._storms.heroes(living, deck.base_m), living, base_following, deck
        )
        heroes += tuple(hero for share, one in placed for hero in one.heroes(share, offset_m))
        ice = tuple(cloud for share, one in placed for cloud in one.ice(share, offset_m))
        to_sun, to_moon, moon_lit, sidereal_deg = celestial_directions(
            self._midnight_days + now.clock_s / DAY_S,
            site.latitude_deg,
            site.longitude_deg,
            state.sun_elevation_deg,
            state.sun_azimuth_deg,
        )
        celestial = CelestialDirections(to_sun=to_sun, to_moon=to_moon, sidereal_deg=sidereal_deg)
        over_site = CloudLayers(deck=deck, sheets=sheets, shown=shown)
        anomaly = self._blend.anomaly(now, state, celestial, over_site, params.single_cumulus_share)
        decks = convection = None
        if anomaly and anomaly.has_skies:
            decks, sheets = anomaly.decks, anomaly.sky.sheets
        if base_following:
            sheets = tuple(sheet.veiled() for sheet in sheets)
            level = decks or Clouds(deck=deck, sheets=sheets).decks_at
            decks = partial(terrain_following_decks, base_following, level)
        areas = tuple(area for share, one in placed for area in one.convective_areas(share))
        if params.strength or params.tile_factor or areas:
            convection = Convection(
                params=params,
                areas=areas,
                site=site,
                terrain=self._terrain,
                sky=Clouds(
                    seed=site.seed, time_s=state.sim_s, deck=deck, sheets=sheets, decks=decks
                ),
                skies_at=anomaly.skies if anomaly and decks else None,
                is_round=anomaly is not None,
                to_sun=to_sun,
                snow_cover=state.snow_cover,
                trail_m=land_state.advection.trail_m(state.sim_s, now),
            )
        storm_index, nearby_storms = self._blend.storm_index, None
        if storm_index:
            nearby_storms = storm_index.nearby(search_box_of(0.0, 0.0, 0.0, 0.0), model.diagnostics)
            living += nearby_storms.living
            heroes += raise_storm_clouds(
                nearby_storms.heroes, nearby_storms.living, base_following, deck
            )
        active_volumes = None
        if volumes := self._blend.volumes(now.clock_s):
            active_volumes = ActiveVolumes(
                volumes=volumes, land=self._terrain, drift_m=deck.offset_m, sim_s=state.sim_s
            )
        lift_tables = [
            (weight, one.lift) for weight, one in self._blend.active_scenarios(now.clock_s)
        ]
        deck_wind_mps = self._blend.deck_wind_mps(now)
        east_mps, north_mps = physics.wind_vector(state.wind_mps, state.wind_from_deg)
        return Snapshot(
            site=simulation.state(),
            revision=revision,
            time_scale=time_scale,
            local_time=self._midnight + datetime.timedelta(seconds=now.clock_s),
            manual_rain_mm_h=simulation.manual_rain_mm_h,
            clouds=self._field.update(
                state.sim_s,
                deck,
                sheets,
                heroes,
                decks,
                convection.cumuli if convection else None,
                ice,
            ),
            terrain=self._terrain,
            site_elevation_m=self._elevation_m,
            latitude_deg=site.latitude_deg,
            sidereal_deg=sidereal_deg,
            to_sun=to_sun,
            to_moon=to_moon,
            moon_lit=moon_lit,
            wind_mps=(float(east_mps), float(north_mps)),
            shafts=shafts_of(living) if now.plan_share > 0.0 else (),
            land=land_state.hydrology.at(model.diagnostics),
            background=now,
            upper_air=UpperAir(
                scenarios=self._blend.active_scenarios(now.clock_s),
                latitude_deg=site.latitude_deg,
                terrain=self._terrain,
                site=state,
                now=now,
                deck_wind_mps=deck_wind_mps,
            ),
            storms=living,
            lightning=self._lightning,
            swath=land_state.swath.at(model.diagnostics, model.cell_states),
            anomaly=anomaly,
            base_following=base_following,
            nearby_storms=nearby_storms,
            active_volumes=active_volumes,
            convection=convection,
            orographic_lift=OrographicLift.of(lift_tables, self._terrain, deck_wind_mps),
            layer_rains=self._blend.layer_rains(now, offset_m),
            metar=metar,
            metar_failure=metar_failure,
        )

    def _placed_clouds(self, sim_s: float, now: Background) -> list[tuple[float, PlacedCloud]]:
        placed = self._blend.clouds(now.clock_s)
        if not any(one.turns for _, one in placed):
            return placed
        recent_mps = self._recent_winds_mps(sim_s, now)
        return [
            (share * part, turned)
            for share, one in placed
            for part, turned in one.shapes_in_wind(recent_mps, sim_s)
        ]

    def _recent_winds_mps(self, sim_s: float, now: Background) -> list[complex]:
        """Return the low deck's wind in two past minutes, even if advection was off."""
        land_state, winds_mps = self._simulation.land_state, []
        trail_m = land_state.advection.trail_m(sim_s, now)
        # The newest whole minute is left out, since its end is known only after the next tick.
        for ago in (1, 2):
            wind_mps = complex(*trail_m[ago + 1] - trail_m[ago + 2]) / TRAIL_STEP_S
            ends_s = (sim_s // TRAIL_STEP_S - ago) * TRAIL_STEP_S
            winds_mps.append(wind_mps + land_state.unadvected_winds.at(ends_s))
        return winds_mps

    def _use_current_blend(self) -> None:
        blend = self._blend = self._simulation.blend
        self._terrain = blend.terrain
        storms = tuple(blend.storms.values())
        self._storms = self._storms.revised(storms)
        self._lightning = Lightning(storms, self._terrain, blend.command_state.start_s)


@kernel
def celestial_directions(
    days: float, lat_deg: float, lon_deg: float, sun_elevation_deg: float, sun_azimuth_deg: float
) -> tuple[Vector, Vector, float, float]:
    """Return the directions to sun and moon, the moon's lit share and sidereal time [deg]."""
    moon_elevation_deg, moon_azimuth_deg = physics.moon_position(days, lat_deg, lon_deg)
    return (
        physics.direction(sun_elevation_deg, sun_azimuth_deg),
        physics.direction(moon_elevation_deg, moon_azimuth_deg),
        physics.moon_lit(days),
        physics.sidereal_deg(days, lon_deg),
    )
