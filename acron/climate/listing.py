"""A climate as text: `climate.txt`, a line for each day."""

import numpy as np

from acron.climate.dat_file import COMPASS, Climate, Day, dates_of, record_index
from acron.climate.sky_index import SkyClass, band


def listing(climate: Climate, year: int | None = None) -> str:
    """List all three years with days from 0, or one calendar year with a date on each line."""
    lines = [
        _line(number, Day._make(values)) for number, values in enumerate(climate.days.tolist())
    ]
    if year is not None:
        dates = dates_of(year)
        indices = record_index(dates).tolist()
        days = np.datetime_as_string(dates).tolist()
        lines = [f"{date}  {lines[index]}" for date, index in zip(days, indices, strict=True)]
    return "".join(f"{line}\n" for line in lines)


def _line(number: int, day: Day) -> str:
    wind_from = COMPASS[day.wind_from - 1] if 1 <= day.wind_from <= len(COMPASS) else "?"
    return (
        f"Day {number:<4} {_degrees(day.midday_tenths_c):4} {_degrees(day.midnight_tenths_c):4}  "
        f"{SkyClass(band(day.midday_sky)).words:<13}  "
        f"{SkyClass(band(day.midnight_sky)).words:<13}  "
        f"{wind_from:<2} {day.wind_mph:3} MPH  "
        f"{_clock(day.light_up_min)}  {_clock(day.light_down_min)}  0"  # the last is unused
    )


def _degrees(tenths_c: int) -> int:
    return (tenths_c + 5) // 10


def _clock(minutes: int) -> str:
    return f"{minutes // 60:2} : {minutes % 60:<2}"
