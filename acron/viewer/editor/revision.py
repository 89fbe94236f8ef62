"""The editor's operations on a scenario: change keys, move its start, or switch its source."""

import datetime
import math
from collections.abc import Mapping
from typing import Any

from acron.core.settings import SettingsModel
from acron.core.units import HOUR_S
from acron.scenario.schema import SOURCES, displaced_by
from acron.site import Settings
from acron.sources.plan import PlanSource
from acron.storms.settings import CellSettings
from acron.storms.storm import listed_storm
from acron.world import Scenario

UNSET = object()  # for a key that is to have its default again
_EARLIEST_H, _FARTHEST_M = -12.0, 2e6  # that a scenario can name


def revised(scenario: Scenario, changes: Mapping[str, object]) -> Scenario:
    """Return the scenario with keys such as `site.wind_mps` or `cells` changed and validated."""
    values: dict[str, Any] = {name: getattr(scenario, name) for name in Scenario.model_fields}
    for key, value in changes.items():
        table, _, name = key.partition(".")
        if not name:
            values[table] = value
            continue
        if isinstance(section := values[table], SettingsModel):
            values[table] = {field: getattr(section, field) for field in section.model_fields_set}
        values[table][name] = value
        if value is UNSET:
            del values[table][name]
    return Scenario(**values)


def continued_at(scenario: Scenario, age_s: float, now: datetime.datetime) -> Scenario:
    """Return a scenario that starts at `now` with what this one has `age_s` after its start."""
    now = _within_source(scenario, age_s, now)
    hour = now.hour + now.minute / 60 + now.second / HOUR_S
    shift_h = hour - scenario.site.start_hour_local - age_s / HOUR_S
    clock = {f"site.{key}": getattr(now, key) for key in ("year", "month", "day")}
    return revised(
        scenario,
        {**clock, "site.start_hour_local": hour, "cells": _remaining_cells(scenario, shift_h, hour)}
        | _remaining_rain(scenario.site, shift_h)
        | _advected_tiles(scenario, age_s),
    )


def _within_source(scenario: Scenario, age_s: float, now: datetime.datetime) -> datetime.datetime:
    """Return `now`, or the scenario's own clock if its source has no weather for that date."""
    (kind, given), site = scenario.chosen_source, scenario.site
    if kind.nearest_date(given, site, now.date()) == now.date():
        return now
    own = site.midnight + datetime.timedelta(hours=site.start_hour_local, seconds=age_s)
    return datetime.datetime.combine(kind.nearest_date(given, site, own.date()), own.timetz())


def _remaining_rain(site: Settings, shift_h: float) -> dict[str, object]:
    start_h, end_h = site.rain_start_h + shift_h, site.rain_end_h + shift_h
    if not site.rain:
        return {}
    if end_h <= _EARLIEST_H:
        return {"site.rain": False}
    kept = 1.0 - max(_EARLIEST_H - start_h, 0.0) / (end_h - start_h)
    return {
        "site.rain_start_h": max(start_h, _EARLIEST_H),
        "site.rain_end_h": end_h,
        "site.rain_total_mm": kept * site.rain_total_mm,
    }


def _remaining_cells(scenario: Scenario, shift_h: float, hour: float) -> tuple[CellSettings, ...]:
    cells: list[CellSettings] = []
    for number, cell in enumerate(scenario.cells):
        planned_h = scenario.site.start_hour_local if cell.mature_h is None else cell.mature_h
        moved: dict[str, float] = {"mature_h": planned_h + shift_h}
        if number != len(cells):  # its place in the list gave it its shape
            moved["seed"] = listed_storm(cell, scenario.site.seed, 0.0, number).seed
        if moved["mature_h"] + cell.life_h / 2 > hour:
            cells.append(cell.model_copy(update=moved))
    return tuple(cells)


def _advected_tiles(scenario: Scenario, age_s: float) -> dict[str, object]:
    if not scenario.airmass:
        return {}
    field = scenario.open_source(scenario, scenario.terrain.land).field
    frame = field.tiling.map.frame if field and field.tiling else None
    speed_mps = math.hypot(frame.east_mps, frame.north_mps) if frame else 0.0
    upwind_m = scenario.airmass.upwind_m - speed_mps * age_s
    return {"airmass.upwind_m": math.remainder(upwind_m, 2.0 * _FARTHEST_M)}


def source_of(scenario: Scenario) -> str:
    """Return the key of the scenario's weather source, or "plan"."""
    return scenario.chosen_source[0].key


def with_source(scenario: Scenario, source: str, given: object = None) -> Scenario:
    """Return the scenario with another source, whose key takes `given`. That is read or fetched."""
    kind = next((kind for kind in SOURCES if kind.key == source), PlanSource)
    changes: dict[str, object] = {
        key: Scenario.model_fields[key].default for key in displaced_by(kind)
    }
    changes |= {f"site.{key}": UNSET for key in kind.supplies}
    if kind.is_observed:
        changes["terrain.elevation_m"] = UNSET
    return revised(scenario, changes | ({source: given} if given else {}))
