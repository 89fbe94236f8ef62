"""A forecast as text. Each form comes in pieces, so that a long one is never whole in memory."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from acron.climate.dat_file import COMPASS
from acron.core.text import printable
from acron.forecast.run import Forecast

ROWS_A_PIECE = 5000


class _Heading(NamedTuple):
    column: str
    title: str
    unit: str
    width: int
    text: Callable[[Any], str]


def _blank_zero(value: float) -> str:
    return "-" if value == 0 else f"{value:.1f}"


def _compass(bearing_deg: float) -> str:
    return COMPASS[round(bearing_deg / 45) % len(COMPASS)]


def _visibility_km(metres: float) -> str:
    return f"{metres / 1000:.{2 if metres < 1000 else 1 if metres < 10_000 else 0}f}"


def _any_value(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


# Units are ASCII, for consoles and pipes of any encoding.
_TABLE = (
    _Heading(column="air_c", title="air", unit="C", width=5, text="{:z.1f}".format),
    _Heading(column="dew_point_c", title="dew", unit="C", width=5, text="{:z.1f}".format),
    _Heading(
        column="relative_humidity",
        title="humid",
        unit="%",
        width=5,
        text=lambda share: f"{100 * share:.0f}",
    ),
    _Heading(
        column="cloud_cover",
        title="cloud",
        unit="%",
        width=5,
        text=lambda share: f"{100 * share:.0f}",
    ),
    _Heading(
        column="precipitation",
        title="falls",
        unit="",
        width=5,
        text=lambda kind: "-" if kind == "none" else kind,
    ),
    _Heading(column="rain_mm_h", title="rate", unit="mm/h", width=5, text=_blank_zero),
    _Heading(column="rain_total_mm", title="total", unit="mm", width=6, text=_blank_zero),
    _Heading(column="wind_mps", title="wind", unit="m/s", width=5, text="{:.1f}".format),
    _Heading(column="gust_mps", title="gust", unit="m/s", width=5, text="{:.1f}".format),
    _Heading(column="wind_from_deg", title="from", unit="", width=4, text=_compass),
    _Heading(column="visibility_m", title="sight", unit="km", width=5, text=_visibility_km),
    _Heading(column="sun_elevation_deg", title="sun", unit="deg", width=4, text="{:z.0f}".format),
    _Heading(column="pressure_hpa", title="press", unit="hPa", width=5, text="{:.0f}".format),
)


def piece_count(rows: int) -> int:
    """Return how many pieces each of the forms yields."""
    return 1 + math.ceil(rows / ROWS_A_PIECE)


def as_table(forecast: Forecast) -> Iterator[str]:
    """Yield a table of the chief columns and any extras, rounded for reading."""
    headings = [
        *_TABLE,
        *(
            _Heading(column=name, title=name, unit="", width=max(len(name), 9), text=_any_value)
            for name in forecast.extra_names
        ),
    ]
    times = forecast.local_times
    whole_minutes = (times == times.astype("datetime64[m]")).all()
    time_width = 16 if whole_minutes else 19
    line = " ".join([f"{{:<{time_width}.{time_width}}}", *(f"{{:>{h.width}}}" for h in headings)])
    titles = line.format("local time", *(heading.title for heading in headings))
    units = line.format(forecast.start.tzname(), *(heading.unit for heading in headings))
    yield f"{titles}\n{units}\n"
    for rows in _pieces(forecast):
        stamps = [stamp.replace("T", " ") for stamp in np.datetime_as_string(times[rows]).tolist()]
        texts = [map(heading.text, forecast.cells(heading.column, rows)) for heading in headings]
        yield "".join(map(f"{line}\n".format, stamps, *texts))


def as_csv(forecast: Forecast) -> Iterator[str]:
    """Yield CSV of every column, unrounded, under a line of names."""
    yield _csv_lines([["time", *map(_as_text, forecast.columns)]])
    for rows in _rows(forecast):
        yield _csv_lines(
            [list(map(_as_text, row)) for row in rows] if forecast.extra_names else rows
        )


def as_json(forecast: Forecast) -> Iterator[str]:
    """Yield a JSON array of objects, one a line, with the names and values of the CSV."""
    names = ["time", *forecast.columns]
    yield "[\n"
    done = 0
    for rows in _rows(forecast):
        done += len(rows)
        lines = (json.dumps(dict(zip(names, row, strict=True))) for row in rows)
        yield ",\n".join(lines) + (",\n" if done < len(forecast) else "\n]\n")


def _pieces(forecast: Forecast) -> Iterator[slice]:
    return (slice(first, first + ROWS_A_PIECE) for first in range(0, len(forecast), ROWS_A_PIECE))


def _rows(forecast: Forecast) -> Iterator[list[Any]]:
    zone = forecast.start.isoformat(timespec="seconds")[19:]
    times = forecast.local_times
    for rows in _pieces(forecast):
        stamps = [stamp + zone for stamp in np.datetime_as_string(times[rows]).tolist()]
        cells = (forecast.cells(name, rows) for name in forecast.columns)
        yield list(zip(stamps, *cells, strict=True))


def _as_text(cell: object) -> object:
    """Return a cell safe for a spreadsheet: text that looks like a formula gets an apostrophe."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _csv_lines(rows: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
