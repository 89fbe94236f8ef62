"""The valid ranges of a saved world's numbers. Each is wider than any weather needs."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from acron.core.intervals import MOST_CLOCK_S
from acron.core.settings import MAX_RAIN_MM_H, SettingsError
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.regional.wind.advection import MOST_DISPLACEMENT_M
from acron.site.prognostic import SOIL_CAPACITY_MM
from acron.site.settings import MAX_WIND_MPS
from acron.site.water import PUDDLE_CAPACITY_MM, Water
from acron.world.commands import CommandState
from acron.world.simulation import Checkpoint

Range = tuple[float, float]

_ROUNDING = 1e-3
_MOST_FALLEN_MM = 1e12  # of rain in all, or of snow
_MOST_UNCOUNTED_MM = 10_000.0  # what the river is yet to take in at its next tick
_SHARE, _RATE_MM_H = (0.0, 1.0), (0.0, MAX_RAIN_MM_H)
_WATER_MM = Water(film_mm=FILM_CAPACITY_MM, puddle_mm=PUDDLE_CAPACITY_MM, snow_mm=_MOST_FALLEN_MM)
_SITE: dict[str, Range] = {
    name: span
    for names, span in {
        "fogginess fog_goal rain_saturation rain_saturation_goal snow_share": _SHARE,
        "plan_share manual_deck_cover manual_darkness": _SHARE,
        "drying_mm_h evaporation_mm_h evaporating_mm_h melt_mm_h manual_mm_h": _RATE_MM_H,
        "rain_mm": (0.0, _MOST_FALLEN_MM),
        "soil_water_mm": (0.0, SOIL_CAPACITY_MM),
        "cloud_base_m base_goal_m": (0.0, 10_000.0),
        "displacement_east_m displacement_north_m": (
            -0.1 * MOST_DISPLACEMENT_M,
            0.1 * MOST_DISPLACEMENT_M,
        ),
        "steering_east_mps steering_north_mps": (-2000.0, 2000.0),
        "knots": (-10.0, 10.0),  # standard deviations
    }.items()
    for name in names.split()
}
_HYDROLOGY: dict[str, Range] = {
    **dict.fromkeys(("first_mm", "second_mm", "third_mm"), (0.0, 1e6)),
    **dict.fromkeys(("freezing", "thawing"), (0.0, 1e9)),
}


def check_ranges(checkpoint: Checkpoint, store_keys: Mapping[str, str]) -> None:
    """Refuse what no world could have saved. A missing store is left to its owner to name.

    `store_keys` maps the site's prognostic variables to their keys in the file, for messages.
    """
    problems = [
        (key, f"should be from {low:g} to {high:g}, not {wrong[0]:g}")
        for key, values, (low, high) in _bounded(checkpoint, store_keys)
        if (wrong := _outside(values, low, high))
    ]
    if problems:
        raise SettingsError(*problems)


def _outside(values: ArrayLike, low: float, high: float) -> list[float]:
    flat = np.ravel(values)
    return list(flat[~((flat >= low - _ROUNDING) & (flat <= high + _ROUNDING))][:1])


def _bounded(
    checkpoint: Checkpoint, store_keys: Mapping[str, str]
) -> Iterator[tuple[str, ArrayLike, Range]]:
    site, hydrology, command_state = checkpoint.site, checkpoint.hydrology, checkpoint.command_state
    clock_s = command_state.start_s + checkpoint.sim_s
    for name, span in _SITE.items():
        yield f"site.{store_keys.get(name, name)}", site.get(name, []), span
    yield "site.command_s", site.get("command_s", []), (-2.0 * MOST_CLOCK_S, clock_s)
    for at, most_mm in enumerate(_WATER_MM):
        for name in ("water", "ambient_water"):
            yield (
                f"site.{store_keys.get(name, name)}.{at}",
                site.get(name, [])[at : at + 1],
                (0.0, most_mm),
            )
        for number, (_, _, nodes) in enumerate(checkpoint.strips):
            yield f"strips/{number}", nodes[:, at], (0.0, most_mm)

    for name, span in _HYDROLOGY.items():
        yield f"catchment.{name}", hydrology.get(name, []), span
    arrived_mm = sum(site.get("rain_mm", [])) - sum(site.get("water", [])[2:])
    near_mm = arrived_mm - _MOST_UNCOUNTED_MM, arrived_mm + _MOST_UNCOUNTED_MM
    yield "catchment.arrived_mm", hydrology.get("arrived_mm", []), near_mm

    least_mm = -sum(site.get("rain_mm", []))
    yield "extra_rain_mm", checkpoint.extra_rain_mm, (least_mm, _MOST_FALLEN_MM)

    times_s = [*(row[0] for row in checkpoint.advection), checkpoint.sim_s]
    for number, (at_s, next_s) in enumerate(pairwise(times_s)):
        yield f"drift.{number}.0", at_s, (-MOST_CLOCK_S, next_s)
    yield from _bounded_commands(command_state)


def _bounded_commands(command_state: CommandState) -> Iterator[tuple[str, ArrayLike, Range]]:
    for name in ("goal", "from_value"):
        wind_mps, cover = getattr(command_state.wind, name), getattr(command_state.cover, name)
        yield f"direction.wind.{name}", math.hypot(*wind_mps or ()), (0.0, MAX_WIND_MPS)
        yield f"direction.cover.{name}", cover or [], _SHARE
    if command_state.outgoing:
        yield "direction.outgoing, summed", sum(command_state.outgoing), (1.0, 1.0)
