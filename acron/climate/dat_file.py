"""The three years of days in a `climate.dat`, and which of them a date takes."""

import datetime
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.climate.months import (
    COLDEST_TENTHS_C,
    DAY_MIN,
    HOTTEST_TENTHS_C,
    MAX_WIND_MPH,
)
from acron.core.arrays import Records
from acron.core.errors import InputError
from acron.core.files import read_limited, write_atomically

PATTERNS = 3
PATTERN_DAYS = 366
COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
MPS_PER_MPH = 0.44704
FASTEST_MPH = 2 * MAX_WIND_MPH  # WSpeed is no hard cap


class Day(NamedTuple):
    """A day's record, in the file's order and units. Midnight is the one that ends the day."""

    midday_tenths_c: int
    midnight_tenths_c: int
    midday_sky: int
    midnight_sky: int
    wind_mph: int
    wind_from: int  # 1 north, clockwise to 8 north-west
    light_up_min: int
    light_down_min: int


DAY = np.dtype([(name, "<i2") for name in Day._fields])
DAT_BYTES = PATTERNS * PATTERN_DAYS * DAY.itemsize
_MOST_READ_BYTES = 2**20
_POSSIBLE = {
    "midday_tenths_c": (COLDEST_TENTHS_C, HOTTEST_TENTHS_C),
    "midnight_tenths_c": (COLDEST_TENTHS_C, HOTTEST_TENTHS_C),
    "wind_mph": (0, FASTEST_MPH),
    "wind_from": (1, len(COMPASS)),
    "light_up_min": (0, DAY_MIN),
    "light_down_min": (0, DAY_MIN),
}


def record_index(dates: ArrayLike) -> NDArray[np.int64]:
    """Return each date's record number. A pattern's 366th is used only at a leap year's end."""
    days = np.asarray(dates, "datetime64[D]")
    years = days.astype("datetime64[Y]")
    pattern = (years - np.datetime64("1900")).astype(np.int64) % PATTERNS
    return np.asarray(PATTERN_DAYS * pattern + (days - years).astype(np.int64))


def dates_of(year: int) -> NDArray[np.datetime64]:
    """Return every day of a calendar year."""
    if not datetime.MINYEAR <= year <= datetime.MAXYEAR:
        raise InputError(f"a year is from {datetime.MINYEAR} to {datetime.MAXYEAR}, not {year}")
    start = np.datetime64(f"{year:04}")
    return np.arange(start, start + np.timedelta64(1, "Y"), dtype="datetime64[D]")


@dataclass(frozen=True, repr=False)
class Climate:
    """The bytes of a `.dat`. Any of the right length are kept as they are; see `check`."""

    content: bytes
    name: str = "climate"

    def __post_init__(self) -> None:
        if len(self.content) != DAT_BYTES:
            raise InputError(
                f"{self.name}: wrong size: a climate .dat has {DAT_BYTES:,} bytes "
                f"({PATTERNS * PATTERN_DAYS:,} days of {DAY.itemsize}), "
                f"and this has {len(self.content):,}"
            )

    def __repr__(self) -> str:
        return f"<Climate {self.name}>"

    @property
    def days(self) -> Records:
        """All 1,098 records, read-only, with the fields of `Day`."""
        return np.frombuffer(self.content, DAY)

    def day(self, date: datetime.date) -> Day:
        return Day._make(self.days[record_index(np.datetime64(date, "D"))].item())

    def check(self) -> None:
        """Raise an `InputError` if a record holds what no weather can be made of."""
        for name, (least, most) in _POSSIBLE.items():
            values = self.days[name]
            wrong = (values < least) | (values > most)
            if name == "wind_from":
                wrong &= self.days["wind_mph"] != 0
            if wrong.any():
                first = int(wrong.argmax())
                raise InputError(
                    f"{self.name}: day {first} has {name} = {values[first]}, outside {least} to "
                    f"{most} (days like it: {wrong.sum()})"
                )


def read_dat(path: str | os.PathLike[str]) -> Climate:
    """Read a `.dat` file. A file of the wrong size raises an `InputError`."""
    return Climate(
        content=read_limited(Path(path), "climate", _MOST_READ_BYTES), name=os.fspath(path)
    )


def write_dat(path: str | os.PathLike[str], climate: Climate) -> None:
    """Create or replace the file in one step."""
    write_atomically(Path(path), climate.content)
