"""The conditions at any points of a snapshot.

Points pass, a few thousand at a time, through kernels that fill in their `SampleState`. Each
part of the weather has its own kernel, so a world compiles and runs only those that it needs.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from acron.atmosphere.field import CUMULUS_SQUARE_M
from acron.atmosphere.layers.cumulus import NO_CUMULI
from acron.atmosphere.probe import RAY_POINTS, Indices, cumulus_boxes, fill_probes
from acron.core.arrays import Floats
from acron.core.boxes import Selection, batches, box_of, group_by_square, longer_side
from acron.core.checks import finite_points
from acron.core.conditions import Conditions
from acron.core.errors import InputError
from acron.core.jit.kernels import WORKERS, kernel, parallel_for, records
from acron.core.settings import MAX_REACH_M
from acron.physics.sun import SUNRISE_ELEVATION_DEG
from acron.regional.effect_volumes.volume import VolumeValues
from acron.regional.precipitation import LAYER_RAIN_DTYPE
from acron.regional.sample_state import SampleStage
from acron.regional.wind.profile import fill_default_wind
from acron.site import Settings
from acron.storms.draughts import draught_table
from acron.terrain import Terrain
from acron.world.sampling.diagnostics import (
    CONDITIONS_DTYPE,
    SAMPLE_PARAMS_DTYPE,
    SCALARS,
    SampleParams,
    conditions_of,
    fill_conditions,
)
from acron.world.sampling.surface_sampler import SQUARE_M, in_squares, square_of
from acron.world.snapshot import Snapshot
from acron.world.storm_index import search_box_of

_POINTS_A_PASS = 2048  # whose rows stay in a core's own cache
_POINTS_A_BLOCK = 32_768
_NEIGHBOURHOODS = 32  # along each side of a block
_SCATTER_BATCH = 64
_DARK_DEPTH = 16.0  # which leaves a ten-millionth of the beam
_NIGHT_IN_SQUARE = math.sin(math.radians(-3.0))  # at its middle, when it is night at its corners
_MOST_AREAS = 64
_WARM_UP_STEPS = 300
_CONDITIONS_FLOATS = SCALARS + 3
_NO_VOLUME_ROWS = np.empty((0, 2, len(VolumeValues._fields)))


class Sampler:
    """The sampler of one snapshot, for any thread. It caches the kernels' arguments by area."""

    def __init__(self, snapshot: Snapshot, terrain: Terrain, settings: Settings) -> None:
        self.snapshot, self._terrain, self._settings = snapshot, terrain, settings
        self._areas: dict[object, _AreaPipeline] = {}
        self._last: tuple[Floats, int] | None = None  # a point, and how many steps ago it was used

    def for_snapshot(self, snapshot: Snapshot, terrain: Terrain) -> "Sampler":
        """Return the next snapshot's sampler, warmed up at the last point if that is recent.

        So the thread that steps builds the tables and compiles any kernel that a change of
        weather calls for, and a game that samples once a frame waits for neither.
        """
        sampler, last = Sampler(snapshot, terrain, self._settings), self._last
        if last and last[1] < _WARM_UP_STEPS:
            point_m, steps = last
            sampler._last = point_m, steps + 1
            sampler._area(point_m).sample(point_m, _NO_VOLUME_ROWS)
            if snapshot.active_volumes:  # with no point, so that no user's function is called
                snapshot.active_volumes.at_points_and_ground(point_m[:0])
        return sampler

    def sample(self, points_m: ArrayLike) -> Conditions:
        """Return the conditions at a point, or at each row of an (n, 3) array."""
        shaped_m, active_volumes = _checked(points_m), self.snapshot.active_volumes
        points_m = shaped_m.reshape(-1, 3)
        volume_rows = (
            active_volumes.at_points_and_ground(points_m) if active_volumes else _NO_VOLUME_ROWS
        )
        if shaped_m.ndim == 1:
            self._last = points_m, 0
            conditions = self._area(points_m).sample(points_m, volume_rows)[0]
            return conditions_of(conditions[:SCALARS], conditions[SCALARS:])

        scalars, wind_mps = np.empty((SCALARS, len(points_m))), np.empty(points_m.shape)
        blocks = self._blocks(points_m)

        def work(first: int, _stop: int) -> None:
            for area, block in blocks[first::WORKERS]:  # by turns, since some places cost more
                conditions = np.empty((len(block), _CONDITIONS_FLOATS))
                some_m = points_m.take(block, axis=0)
                for part in batches(_by_neighbourhood(some_m), len(block), _POINTS_A_PASS):
                    own = volume_rows[block[part]] if active_volumes else volume_rows
                    conditions[part] = area.sample(some_m[part], own)
                _scatter(conditions, block, scalars, wind_mps)

        if len(blocks) > 1:
            parallel_for(work, WORKERS)
        else:
            work(0, 1)
        return conditions_of(scalars, wind_mps)

    def _blocks(self, points_m: Floats) -> list[tuple["_AreaPipeline", Indices]]:
        """Split the points into blocks, each for one thread to sort and sample."""
        blocks, snapshot, indices = [], self.snapshot, np.arange(len(points_m))
        for square in (
            in_squares(points_m) if snapshot.anomaly else group_by_square(points_m, math.inf)
        ):
            within_m = points_m[square]
            area = self._area(within_m)
            for part in (
                group_by_square(within_m, CUMULUS_SQUARE_M)
                if snapshot.convection
                else [slice(None)]
            ):
                chosen, count = indices[square][part], 1
                if len(chosen) > _POINTS_A_PASS:
                    count = WORKERS * math.ceil(len(chosen) / (WORKERS * _POINTS_A_BLOCK))
                    if snapshot.convection:
                        snapshot.convection.prepare(box_of(within_m[part]))
                blocks += [(area, block) for block in np.array_split(chosen, count)]
        return blocks

    def _area(self, points_m: Floats) -> "_AreaPipeline":
        """Return the pipeline for points in one square."""
        snapshot, square = self.snapshot, (0, 0)
        if snapshot.anomaly:
            square = square_of(points_m.item(0)), square_of(points_m.item(1))
        search_box = search_box_of(*box_of(points_m)) if snapshot.nearby_storms else None
        area = self._areas.get((square, search_box))
        if area is None:
            if len(self._areas) >= _MOST_AREAS:
                self._areas.clear()
            local = snapshot.with_storms_in(search_box) if search_box else snapshot
            area = self._areas[square, search_box] = _AreaPipeline(
                local, self._terrain, self._settings, square
            )
        return area


class _AreaPipeline:
    """The kernels and their arguments, for points of one square with the same storms nearby."""

    def __init__(
        self, snapshot: Snapshot, terrain: Terrain, settings: Settings, square: tuple[int, int]
    ) -> None:
        anomaly, now, clouds = snapshot.anomaly, snapshot.background, snapshot.clouds
        to_sun, lit = snapshot.to_sun, snapshot.site.sun_elevation_deg > SUNRISE_ELEVATION_DEG
        if anomaly:
            to_sun = anomaly.sun_over(SQUARE_M * square[0], SQUARE_M * square[1])
            lit = to_sun[2] > _NIGHT_IN_SQUARE
        first_m, second_m, *_ = *(float(sheet.height_m) for sheet in clouds.sheets), 0.0, 0.0
        first_depth_m, second_depth_m, *_ = *(one.form.depth_m for one in clouds.sheets), 1.0, 1.0
        params = SampleParams(
            time_s=snapshot.local_time.timestamp(),
            site_m=snapshot.site_elevation_m,
            roughness_m=settings.roughness_m,
            cloud_base_m=now.cloud_base_m,
            snow_share=now.snow_share,
            gustiness=now.gustiness,
            turbulence_intensity=(anomaly or now).turbulence_intensity,
            irradiance_scale=now.irradiance_scale,
            layered_share=snapshot.layered_haze_share,
            sun_up=to_sun[2],
            first_sheet_m=first_m,
            second_sheet_m=second_m,
            first_sheet_depth_m=first_depth_m,
            second_sheet_depth_m=second_depth_m,
        )
        params_row = records([params, snapshot.land], SAMPLE_PARAMS_DTYPE)
        self._clouds, self._convection = clouds, snapshot.convection
        self._surface_sampler = snapshot.surface_sampler
        self._to_sun, self._max_depth = to_sun, _DARK_DEPTH * lit
        self._ray = (to_sun, (first_m, second_m), RAY_POINTS if lit else 1)
        self._upper_air = snapshot.upper_air.stages()
        self._flow = partial(fill_default_wind, params_row, draught_table(snapshot.storms))
        self._winds: list[SampleStage] = anomaly.wind_stages() if anomaly else []
        self._winds += snapshot.orographic_lift.stages() if snapshot.orographic_lift else []
        layer_rains = records(snapshot.layer_rains, LAYER_RAIN_DTYPE)
        self._diagnose = partial(
            fill_conditions, params_row, terrain.heights, terrain.covers, layer_rains
        )

    def sample(self, points_m: Floats, volume_rows: Floats) -> Floats:
        """Return a row of the floats of `CONDITIONS_DTYPE` for each point."""
        rows, samples, decks = self._surface_sampler.samples(points_m, self._ray)
        for fill in self._upper_air:
            fill(samples)
        self._flow(samples, decks)
        for fill in self._winds:
            fill(samples)

        scratch = np.empty(len(self._clouds.heroes), np.int64)
        medium, to_sun, max_depth = self._clouds.medium, self._to_sun, self._max_depth
        if not self._convection:
            fill_probes(medium, NO_CUMULI, decks, rows, True, to_sun, max_depth, scratch)
        else:
            own_m, rays_m = cumulus_boxes(decks, rows, to_sun)
            own, shading = self._convection.grids(own_m, rays_m if max_depth else own_m)
            own.lift(samples, decks)
            fill_probes(
                medium, own.cumuli, decks, rows, True, to_sun, max_depth * (own is shading), scratch
            )
            if own is not shading:
                fill_probes(medium, shading.cumuli, decks, rows, False, to_sun, max_depth, scratch)
        self._clouds.add_ice(rows, to_sun, max_depth)

        conditions = np.empty((len(samples), _CONDITIONS_FLOATS))
        self._diagnose(
            samples, decks, volume_rows, np.ndarray(len(samples), CONDITIONS_DTYPE, conditions)
        )
        return conditions


@kernel
def _scatter(conditions: Floats, places: Indices, scalars: Floats, wind_mps: Floats) -> None:
    """Scatter rows of conditions to their indices in the arrays of a batch."""
    for first in range(0, len(places), _SCATTER_BATCH):
        for column in range(_CONDITIONS_FLOATS):
            out = scalars[column] if column < SCALARS else wind_mps[:, column - SCALARS]
            for at in range(first, min(first + _SCATTER_BATCH, len(places))):
                out[places[at]] = conditions[at, column]


def _by_neighbourhood(points_m: Floats) -> Selection:
    """Return an order in which consecutive points read the same parts of any map."""
    box = box_of(points_m)
    if len(points_m) < _NEIGHBOURHOODS**2:
        return slice(None)
    cells_per_m = (_NEIGHBOURHOODS - 1) / max(longer_side(box), 1.0)
    column, row = (((points_m[:, at] - box[at]) * cells_per_m).astype(np.uint16) for at in (0, 1))
    return np.argsort(row * np.uint16(_NEIGHBOURHOODS) + column, kind="stable")


def _checked(points_m: ArrayLike) -> Floats:
    points = finite_points(points_m)
    farthest_m = (
        max(map(abs, points.tolist())) if points.ndim == 1 else abs(points).max(initial=0.0)
    )
    if farthest_m > MAX_REACH_M:
        raise InputError(f"a point should lie within {MAX_REACH_M / 1000:g} km of the site")
    return points
