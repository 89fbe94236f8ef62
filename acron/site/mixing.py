"""The weather part of the way between several forcings, made of what the kernel gave for each."""

import math
from collections.abc import Sequence

import numpy as np

from acron import physics
from acron.core.arrays import Record, Records
from acron.site.kernel import add_cells, name_precipitation, report_stores
from acron.site.prognostic import take_in_spell

_FILLED_BY_RAIN = ["rain_mm", "soil_water_mm", "water", "open_water"]


def mixed(tables: Sequence[Records], weights: Sequence[float]) -> Records:
    """The weighted mean of each float. What all agree on stays to the bit, as do whole numbers."""
    words = np.stack([table.view(np.int64) for table in tables])
    differs = (words != words[0]).any(axis=0)
    mean = words[0].view(np.float64)
    values = words.view(np.float64)[:, differs]
    mean[differs] = sum(weight * row for weight, row in zip(weights, values, strict=True))
    return np.asarray(mean.view(tables[0].dtype))


def mixed_moment(
    reports: Sequence[Records],
    memories: Sequence[Records],
    weights: Sequence[float],
    before: Records,
    places: Records,
    cells: Records,
    stages: Records,
) -> tuple[Records, Records]:
    """The report and the memory of one moment, from those that each forcing made of `before`.

    Most is a plain mean. What is not linear in the weather is worked out again from that.
    """
    one_report, one_memory = mixed(reports, weights), mixed(memories, weights)
    report, memory, place = (_rows(one)[0] for one in (one_report, one_memory, places))
    parts = [(weight, _rows(part)[0]) for weight, part in zip(weights, reports, strict=True)]
    _mix_wind(report, parts)
    report.relative_humidity = physics.relative_humidity(report.air_c, report.dew_point_c)

    if any(part.deck_rain_mm_h or part.spell_deck_mm for _, part in parts):
        _hold_rain_for_its_deck(report, parts)
        if report.deck_rain_mm_h > 0.0:
            memory.drying_mm_h = memory.evaporation_mm_h = report.evaporation_mm_h = 0.0
        if report.spell_s > 0.0:
            refilled = before.copy()
            take_in_spell(report, _rows(refilled)[0], _rows(cells))
            one_memory[_FILLED_BY_RAIN] = refilled[_FILLED_BY_RAIN]
            report_stores(report, memory, place)
    if any(part.snow_share != report.snow_share for _, part in parts):
        report.snow_share = memory.snow_share = open_snow_share(report)
    add_cells(report, _rows(cells), _rows(stages))
    name_precipitation(report)
    falling_per_m = physics.precipitation_extinction_per_m(report.rain_mm_h, report.snow_share)
    murk_per_m = place.air_per_m + report.haze_per_m + report.fog_per_m
    report.visibility_m = physics.visibility_m(murk_per_m + falling_per_m)
    return one_report, one_memory


def open_snow_share(report: Record) -> float:
    """Of what would fall through a report's open air."""
    humidity = physics.relative_humidity(report.open_air_c, report.open_dew_point_c)
    wet_c = physics.wet_bulb_c(report.open_air_c, humidity, report.pressure_hpa)
    return float(physics.snow_share(wet_c + report.wet_bulb_shift_c))


def _rows(table: Records) -> Records:
    """With their fields as attributes, as a kernel's formulas take them."""
    return table.view((np.record, table.dtype))


def _mix_wind(report: Record, parts: list[tuple[float, Record]]) -> None:
    """As vectors: the mean of 350° and 10° is not 180°."""
    mean_mps = report.wind_mps
    for speed, bearing in (("open_wind_mps", "open_wind_from_deg"), ("wind_mps", "wind_from_deg")):
        winds_mps = [
            physics.wind_vector(weight * part[speed], part[bearing]) for weight, part in parts
        ]
        east_mps, north_mps = map(sum, zip(*winds_mps, strict=True))
        report[speed], report[bearing] = wind_of(east_mps, north_mps)
    if mean_mps > 0.0:
        report.wind_crop_mps *= report.wind_mps / mean_mps


def wind_of(east_mps: float, north_mps: float) -> tuple[float, float]:
    """A velocity's speed, and the bearing that it comes from."""
    return math.hypot(east_mps, north_mps), math.degrees(math.atan2(-east_mps, -north_mps)) % 360.0


def _hold_rain_for_its_deck(report: Record, parts: list[tuple[float, Record]]) -> None:
    """A plain mean would rain from a sky that is still blue."""
    closed_mm_h = sum(weight * part.deck_rain_mm_h * part.deck_closure for weight, part in parts)
    if closed_mm_h > 0.0:
        share = min(report.deck_closure * report.deck_rain_mm_h / closed_mm_h, 1.0) ** 2
        report.deck_rain_mm_h *= share
        report.spell_deck_mm *= share
