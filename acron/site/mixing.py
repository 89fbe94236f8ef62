"""Blending the kernel's results for several forcings into one state."""

import math
from collections.abc import Sequence

import numpy as np

from acron import physics
from acron.core.arrays import Record, Records
from acron.physics.wind import from_deg
from acron.site.diagnostics import add_cells, classify_precipitation, diagnose_stores
from acron.site.prognostic import apply_interval

_FILLED_BY_RAIN = ["rain_mm", "soil_water_mm", "water", "ambient_water"]


def weighted_mean(tables: Sequence[Records], weights: Sequence[float]) -> Records:
    """Return the weighted mean of each float. Integers, and values that agree, stay bit-exact."""
    words = np.stack([table.view(np.int64) for table in tables])
    differs = (words != words[0]).any(axis=0)
    mean = words[0].view(np.float64)
    values = words.view(np.float64)[:, differs]
    mean[differs] = sum(weight * row for weight, row in zip(weights, values, strict=True))
    return np.asarray(mean.view(tables[0].dtype))


def mixed_state(
    diagnostic_rows: Sequence[Records],
    prognostics: Sequence[Records],
    weights: Sequence[float],
    before: Records,
    params_row: Records,
    cells: Records,
    cell_states: Records,
) -> tuple[Records, Records]:
    """Return the blended diagnostics and prognostic state, from each forcing's step from `before`.

    Most fields are a weighted mean. The nonlinear ones are diagnosed again from that.
    """
    one_diagnostics, one_prognostic = (
        weighted_mean(diagnostic_rows, weights),
        weighted_mean(prognostics, weights),
    )
    diagnostics, prognostic, params = (
        _rows(one)[0] for one in (one_diagnostics, one_prognostic, params_row)
    )
    parts = [
        (weight, _rows(part)[0]) for weight, part in zip(weights, diagnostic_rows, strict=True)
    ]
    _mix_wind(diagnostics, parts)
    diagnostics.relative_humidity = physics.relative_humidity(
        diagnostics.air_c, diagnostics.dew_point_c
    )

    if any(part.deck_rain_mm_h or part.interval_deck_mm for _, part in parts):
        _limit_rain_by_cover(diagnostics, parts)
        if diagnostics.deck_rain_mm_h > 0.0:
            prognostic.drying_mm_h = prognostic.evaporation_mm_h = 0.0
            diagnostics.evaporation_mm_h = 0.0
        if diagnostics.interval_s > 0.0:
            refilled = before.copy()
            apply_interval(diagnostics, _rows(refilled)[0], _rows(cells))
            one_prognostic[_FILLED_BY_RAIN] = refilled[_FILLED_BY_RAIN]
            diagnose_stores(diagnostics, prognostic, params)
    if any(part.snow_share != diagnostics.snow_share for _, part in parts):
        diagnostics.snow_share = prognostic.snow_share = ambient_snow_share(diagnostics)
    add_cells(diagnostics, _rows(cells), _rows(cell_states))
    classify_precipitation(diagnostics)
    falling_per_m = physics.precipitation_extinction_per_m(
        diagnostics.rain_mm_h, diagnostics.snow_share
    )
    dry_air_per_m = params.air_per_m + diagnostics.haze_per_m + diagnostics.fog_per_m
    diagnostics.visibility_m = physics.visibility_m(dry_air_per_m + falling_per_m)
    return one_diagnostics, one_prognostic


def ambient_snow_share(diagnostics: Record) -> float:
    """Return the share of snow in what would fall through the ambient air."""
    humidity = physics.relative_humidity(diagnostics.ambient_air_c, diagnostics.ambient_dew_point_c)
    wet_c = physics.wet_bulb_c(diagnostics.ambient_air_c, humidity, diagnostics.pressure_hpa)
    return float(physics.snow_share(wet_c + diagnostics.wet_bulb_shift_c))


def _rows(table: Records) -> Records:
    """Return a view whose fields are attributes, as the kernel's formulas expect."""
    return table.view((np.record, table.dtype))


def _mix_wind(diagnostics: Record, parts: list[tuple[float, Record]]) -> None:
    """Average the winds as vectors: the mean of 350° and 10° is not 180°."""
    mean_mps = diagnostics.wind_mps
    for speed, bearing in (
        ("ambient_wind_mps", "ambient_wind_from_deg"),
        ("wind_mps", "wind_from_deg"),
    ):
        winds_mps = [
            physics.wind_vector(weight * part[speed], part[bearing]) for weight, part in parts
        ]
        east_mps, north_mps = map(sum, zip(*winds_mps, strict=True))
        diagnostics[speed], diagnostics[bearing] = wind_of(east_mps, north_mps)
    if mean_mps > 0.0:
        diagnostics.wind_crop_mps *= diagnostics.wind_mps / mean_mps


def wind_of(east_mps: float, north_mps: float) -> tuple[float, float]:
    """Return a velocity's speed, and the bearing that it comes from."""
    return math.hypot(east_mps, north_mps), float(from_deg(complex(east_mps, north_mps)))


def _limit_rain_by_cover(diagnostics: Record, parts: list[tuple[float, Record]]) -> None:
    """Hold back the rain until its deck closes. A plain mean would rain from a blue sky."""
    closed_mm_h = sum(weight * part.deck_rain_mm_h * part.rain_deck_cover for weight, part in parts)
    if closed_mm_h > 0.0:
        share = (
            min(diagnostics.rain_deck_cover * diagnostics.deck_rain_mm_h / closed_mm_h, 1.0) ** 2
        )
        diagnostics.deck_rain_mm_h *= share
        diagnostics.uniform_rain_mm_h *= share
        diagnostics.interval_deck_mm *= share
