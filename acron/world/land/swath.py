"""Precipitation swaths: the rain and shade of storm cells, and the wet ground behind them.

Each cell has a strip of nodes along its path, fixed to the ground and aligned so that a node would
lie on the site. Every node gets the rain of all cells, and is advanced at the site's ticks by the
site's own formula. So strips that cross hold the same field, and at the site it equals the `State`.
Outside the strips lies the ambient surface water.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values
from acron.core.jit.kernels import formula, kernel
from acron.core.units import HOUR_S, TICK_S
from acron.regional.sample_state import SampleState, new_samples, put_cell_effects
from acron.site.state import INTERVAL_FIELDS
from acron.site.water import Water, water_after, water_shares
from acron.storms.cell import CELL_STATE_DTYPE, SHAFT_WIDTH_RADII, Cell, cell_table, centre_m
from acron.storms.surface import (
    cell_surface_effects,
    shaft_over_interval,
    shaft_rainfall_mm,
    within_gust_front,
)

_FINEST_M = 150.0
_MOST_ROWS = 1200  # along a cell's path
_MOST_SPENT_STRIPS = 12  # under snow, which may lie for months, a swath never dries
_COLUMNS_EACH_SIDE = 11
_STORES = len(Water._fields)

SavedStrip = tuple[str, Records, Floats]  # a cell's name, its strip, and that strip's nodes

# Row r lies (first_row + r) × row_m along the heading from the site; columns lie to its right.
STRIP_DTYPE = np.dtype(
    [(name, "f8") for name in ("heading_east", "heading_north", "row_m", "column_m")]
    + [(name, "i8") for name in ("first_row", "rows", "first_column", "columns", "first_node")]
)
_NO_STRIPS, _NO_NODES = np.empty(0, STRIP_DTYPE), np.empty((0, _STORES))


@formula
def _along_and_across_m(strip: Record, x_m: float, y_m: float) -> tuple[float, float]:
    """Convert east and north to a strip's axes. The transform is its own inverse."""
    east, north = strip.heading_east, strip.heading_north
    return x_m * east + y_m * north, x_m * north - y_m * east


def _strip(cell: Cell, first_node: int) -> Records:
    """Return a strip for a cell, large enough that its rim gets none of the rain."""
    (from_m, side_m), (to_m, _) = (
        _along_and_across_m(cell, *centre_m(cell, clock_s)) for clock_s in cell.rain_span_s
    )
    from_m, to_m = from_m - cell.half_length_m, to_m + cell.half_length_m
    row_m = max(_FINEST_M, (to_m - from_m) / _MOST_ROWS)
    column_m = SHAFT_WIDTH_RADII * cell.radius_m / _COLUMNS_EACH_SIDE
    first_row = math.floor(from_m / row_m) - 1
    rows = math.ceil(to_m / row_m) + 2 - first_row
    first_column = math.floor(side_m / column_m) - _COLUMNS_EACH_SIDE
    counts = first_row, rows, first_column, 2 * _COLUMNS_EACH_SIDE + 2, first_node
    return np.array(
        [(cell.heading_east, cell.heading_north, row_m, column_m, *counts)], STRIP_DTYPE
    )


class _RainingCell(NamedTuple):
    """A cell whose rain reaches the ground in an interval, and a circle round that rain."""

    cell: int
    scale: float
    mean_mm_h: float
    x_m: float
    y_m: float
    reach_m: float


@formula
def _raining_cells(cells: Records, diagnostics: Record) -> list[_RainingCell]:
    raining = []
    for index in range(cells.size):
        cell = cells[index]
        scale, mean_mm_h = shaft_over_interval(cell, diagnostics)
        if mean_mm_h > 0.0:
            x_m, y_m = centre_m(cell, diagnostics.clock_s)
            reach_m = cell.radius_m + cell.speed_mps * diagnostics.interval_s
            raining.append(
                _RainingCell(
                    cell=index, scale=scale, mean_mm_h=mean_mm_h, x_m=x_m, y_m=y_m, reach_m=reach_m
                )
            )
    return raining


@formula
def _node_place_m(strip: Record, row: Values, column: Values) -> tuple[Values, Values]:
    along_m = (strip.first_row + row) * strip.row_m
    return _along_and_across_m(strip, along_m, (strip.first_column + column) * strip.column_m)


@formula
def _row_is_rained_on(strip: Record, row: float, rain: _RainingCell) -> bool:
    """Return whether rain may reach the rows on either side. Most can skip its cost."""
    along_m, _ = _along_and_across_m(strip, rain.x_m, rain.y_m)
    return bool(abs((strip.first_row + row) * strip.row_m - along_m) < rain.reach_m + strip.row_m)


@formula
def _node_rain_mm(
    cells: Records,
    raining: list[_RainingCell],
    diagnostics: Record,
    strip: Record,
    row: int,
    column: int,
) -> float:
    x_m, y_m = _node_place_m(strip, row, column)
    cell_mm = 0.0
    for rain in raining:
        cell_mm += shaft_rainfall_mm(
            cells[rain.cell], diagnostics, rain.scale, rain.mean_mm_h, x_m, y_m
        )
    return cell_mm


@formula
def _node_after(before: tuple[float, float, float], diagnostics: Record, cell_mm: float) -> Water:
    """Return a node's water after the interval of the diagnostics."""
    water, _ = water_after(before, diagnostics, cell_mm)
    # Prior rain and snow join the ambient water outside any interval, and no place has less.
    return Water(
        film_mm=max(water.film_mm, diagnostics.ambient_film_mm),
        puddle_mm=max(water.puddle_mm, diagnostics.ambient_puddle_mm),
        snow_mm=max(water.snow_mm, diagnostics.ambient_snow_mm),
    )


@kernel
def _step_nodes(cells: Records, strips: Records, nodes: Floats, ticks: Records) -> None:
    for diagnostics in ticks:
        raining = _raining_cells(cells, diagnostics)
        for strip in strips:
            for row in range(strip.rows):
                wet = False
                for rain in raining:
                    wet |= _row_is_rained_on(strip, row, rain)
                for column in range(strip.columns):
                    node = strip.first_node + row * strip.columns + column
                    mm = (
                        _node_rain_mm(cells, raining, diagnostics, strip, row, column)
                        if wet
                        else 0.0
                    )
                    before = nodes[node, 0], nodes[node, 1], nodes[node, 2]
                    nodes[node, 0], nodes[node, 1], nodes[node, 2] = _node_after(
                        before, diagnostics, mm
                    )


@kernel
def _fill_ground(
    cells: Records,
    cell_states: Records,
    strips: Records,
    nodes: Floats,
    diagnostic_rows: Records,
    samples: Records,
) -> None:
    diagnostics = diagnostic_rows[0]
    raining = _raining_cells(cells, diagnostics)
    ambient_water = (
        diagnostics.ambient_film_mm,
        diagnostics.ambient_puddle_mm,
        diagnostics.ambient_snow_mm,
    )
    gain, water = np.empty(_STORES), np.empty(_STORES)
    for sample in samples:
        x_m, y_m = sample.x_m, sample.y_m
        for store in range(_STORES):
            water[store] = ambient_water[store]
        for strip in strips:
            along_m, across_m = _along_and_across_m(strip, x_m, y_m)
            row = along_m / strip.row_m - strip.first_row
            column = across_m / strip.column_m - strip.first_column
            if not (0.0 <= row < strip.rows - 1 and 0.0 <= column < strip.columns - 1):
                continue
            wet = False
            for rain in raining:
                wet |= _row_is_rained_on(strip, row, rain)
            # Nodes are brought up to now before they are blended, so a tick makes no jump.
            gain[:] = 0.0
            for corner in range(4):
                i, j = int(row) + (corner & 1), int(column) + (corner >> 1)
                weight = (1.0 - abs(row - i)) * (1.0 - abs(column - j))
                node = strip.first_node + i * strip.columns + j
                mm = _node_rain_mm(cells, raining, diagnostics, strip, i, j) if wet else 0.0
                after = _node_after(
                    (nodes[node, 0], nodes[node, 1], nodes[node, 2]), diagnostics, mm
                )
                for store in range(_STORES):
                    gain[store] += weight * (after[store] - ambient_water[store])
            for store in range(_STORES):
                water[store] = max(water[store], ambient_water[store] + gain[store])

        sample.film_mm, sample.puddle_mm, sample.snow_mm = stores = water[0], water[1], water[2]
        sample.wetness, sample.puddles, sample.snow_cover = water_shares(stores)
        near = False
        for index in range(cells.size):
            near |= within_gust_front(cells[index], cell_states[index], x_m, y_m)
        if near:
            put_cell_effects(
                sample, cell_surface_effects(cells, cell_states, diagnostics, x_m, y_m)
            )


def _with_renamed_cells(
    saved: list[SavedStrip], cells: Mapping[str, Cell], clock_s: float
) -> list[SavedStrip]:
    """Pass a strip on to a raining cell that continues under a new name, or edits pile them up."""
    names = [name for name, _, _ in saved]
    for name, cell in cells.items():
        if name in names or not cell.rain_span_s[0] < clock_s < cell.rain_span_s[1]:
            continue
        *layout, _ = _strip(cell, 0).item()
        for at, (_, strip, _) in enumerate(saved):
            if names[at] not in cells and np.allclose(strip.item()[:-1], layout, rtol=1e-9):
                names[at] = name
                break
    return [(name, *one[1:]) for name, one in zip(names, saved, strict=True)]


@dataclass(frozen=True, eq=False)
class PrecipitationSwath:
    """The surface water along all cells' paths at the last tick or command. It is immutable."""

    cells: Records
    pending: tuple[tuple[str, Cell], ...]  # those yet to rain, by name, soonest first
    rain_ends_s: float  # of all the others
    strip_names: tuple[str, ...]  # the cell of each strip
    strips: Records
    nodes: Floats  # a `Water` each

    @classmethod
    def of(
        cls,
        cells: Mapping[str, Cell],
        clock_s: float = -math.inf,
        saved: Sequence[SavedStrip] = (),
    ) -> "PrecipitationSwath":
        """Return the swath at a commit, from its `saved_strips`. By default nothing has rained."""
        names = tuple(name for name, _, _ in saved)
        spans_s = {name: cell.rain_span_s for name, cell in cells.items()}
        due = (name for name, span_s in spans_s.items() if span_s[1] > max(span_s[0], clock_s))
        pending = sorted((name for name in due if name not in names), key=spans_s.__getitem__)
        strips = np.concatenate([_NO_STRIPS, *(strip for _, strip, _ in saved)])
        counts = strips["rows"] * strips["columns"]
        strips["first_node"] = counts.cumsum() - counts
        return cls(
            cells=cell_table(cells.values()),
            pending=tuple((name, cells[name]) for name in pending),
            rain_ends_s=max(
                (spans_s[name][1] for name in names if name in cells), default=-math.inf
            ),
            strip_names=names,
            strips=strips,
            nodes=np.concatenate([_NO_NODES, *(nodes for _, _, nodes in saved)]),
        )

    def saved_strips(self) -> list[SavedStrip]:
        """Return each strip, with the name of its cell and its own nodes."""
        nodes = np.split(self.nodes, self.strips["first_node"][1:])
        return [
            (name, self.strips[at : at + 1], nodes[at]) for at, name in enumerate(self.strip_names)
        ]

    def revised(
        self, cells: Mapping[str, Cell], clock_s: float, ambient_water: Water
    ) -> "PrecipitationSwath":
        """Return the swath after a command, for cells that differ only in what is still to come.

        Strips whose rain is over go once they are dry, and the oldest if they are too many.
        """
        saved = _with_renamed_cells(self.saved_strips(), cells, clock_s)
        raining = {name for name, cell in cells.items() if cell.rain_span_s[1] > clock_s}
        wet = [
            name
            for name, _, nodes in saved
            if name not in raining and (nodes > ambient_water).any()
        ]
        kept = raining.union(wet[-_MOST_SPENT_STRIPS:])
        return PrecipitationSwath.of(cells, clock_s, [one for one in saved if one[0] in kept])

    def after(self, ticks: Records) -> "PrecipitationSwath":
        """Return the swath advanced through these ticks."""
        swath, done = self, 0
        for _, cell in self.pending:
            # A strip is laid at the last tick before its rain, however the ticks are batched.
            due = int(np.searchsorted(ticks["clock_s"], cell.rain_span_s[0] - TICK_S))
            if due == ticks.size:
                break
            swath = swath._stepped(ticks[done : due + 1])._with_next_strip(ticks[due : due + 1])
            done = due + 1
        return swath._stepped(ticks[done:])

    def at(self, diagnostics: Records, cell_states: Records) -> "SwathState | None":
        """Return the swath at a time before the next tick, or None if the land is uniform."""
        uneven = self.strips.size or any(cell_states["scale"].tolist())
        return (
            SwathState(committed=self, diagnostics=diagnostics, cell_states=cell_states)
            if uneven
            else None
        )

    def _stepped(self, ticks: Records) -> "PrecipitationSwath":
        """Advance the nodes. Dry strips go only on the hour, so batching changes no bit."""
        if not (self.strips.size and ticks.size):
            return self
        nodes, clocks_s = self.nodes.copy(), ticks["clock_s"]
        checks = np.flatnonzero((clocks_s % HOUR_S == 0.0) & (clocks_s > self.rain_ends_s))
        done = 0
        for check in checks.tolist():
            _step_nodes(self.cells, self.strips, nodes, ticks[done : check + 1])
            done = check + 1
            if (nodes == [ticks[check][f"ambient_{store}"] for store in Water._fields]).all():
                return replace(self, strip_names=(), strips=_NO_STRIPS, nodes=_NO_NODES)
        _step_nodes(self.cells, self.strips, nodes, ticks[done:])
        return replace(self, nodes=nodes)

    def _with_next_strip(self, diagnostics: Records) -> "PrecipitationSwath":
        """Add a strip for the next pending cell, as wet as the land there is at this tick."""
        name, cell = self.pending[0]
        strip = _strip(cell, len(self.nodes))
        record = strip.view(np.recarray)[0]
        places_m = _node_place_m(record, *np.indices((record.rows, record.columns)))
        still = diagnostics.copy()
        still[INTERVAL_FIELDS] = 0.0
        now = SwathState(
            committed=self,
            diagnostics=still,
            cell_states=np.zeros(self.cells.size, CELL_STATE_DTYPE),
        )
        _, samples = new_samples(np.array(SampleState()), np.reshape(places_m, (2, -1)).T)
        now.fill(samples)
        water = np.stack([samples[store] for store in Water._fields], axis=1)
        return replace(
            self,
            pending=self.pending[1:],
            rain_ends_s=max(self.rain_ends_s, cell.rain_span_s[1]),
            strip_names=(*self.strip_names, name),
            strips=np.concatenate([self.strips, strip]),
            nodes=np.concatenate([self.nodes, water]),
        )


class SwathState(NamedTuple):
    """A `PrecipitationSwath` with the site's diagnostics and the cells' states at one moment."""

    committed: PrecipitationSwath  # as of the last tick or command
    diagnostics: Records
    cell_states: Records

    def fill(self, samples: Records) -> None:
        """Write the surface water and the storm cells' effects into samples."""
        swath = self.committed
        _fill_ground(
            swath.cells, self.cell_states, swath.strips, swath.nodes, self.diagnostics, samples
        )
