"""Rows of a CSV file that remember their lines, so that a refusal can name one."""

import csv
import io
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats
from acron.core.errors import InputError

_BLANKS = {"", "na", "n/a", "#n/a", "null", "none", "-"}


class Row(NamedTuple):
    line: int
    cells: list[str]

    def text(self, column: int) -> str:
        """Return a cell without the spaces round it. Past the row's end it is empty."""
        return self.cells[column].strip() if column < len(self.cells) else ""

    def number(self, column: int, name: str) -> float:
        """Return a cell's number, or NaN for a blank. `name` is for the refusal."""
        text = self.text(column)
        try:
            return math.nan if text.lower() in _BLANKS else float(text)
        except ValueError:
            raise self.refusal(f"the {name} should be a number, not {text[:40]!r}") from None

    def refusal(self, why: str) -> InputError:
        return InputError(f"line {self.line}: {why}")


def read_rows(text: str) -> list[Row]:
    """Return the rows that are not empty."""
    reader = csv.reader(io.StringIO(text, newline=None), skipinitialspace=True)
    try:
        return [Row(line=reader.line_num, cells=cells) for cells in reader if any(cells)]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: not valid CSV: {error}") from None


def heading_key(heading: str) -> str:
    """Return a heading's letters and digits, so that case, spaces and underscores do not count."""
    return re.sub("[^a-z0-9]", "", heading.lower())


def numbers(rows: Sequence[Row], column: int, name: str) -> Floats:
    """Return a column's numbers, with NaN for blanks and for infinities."""
    try:
        values = np.array([float(row.cells[column]) for row in rows])
    except (ValueError, IndexError):
        values = np.array([row.number(column, name) for row in rows])
    return np.where(np.abs(values) < 1e12, values, np.nan)


def check_widths(rows: Sequence[Row], least: int, most: int) -> None:
    """Refuse a row that is cut short, or whose values have slipped out of their columns."""
    for row in rows:
        if len(row.cells) < least or any(map(str.strip, row.cells[most:])):
            raise row.refusal(f"should have {most} values, not {len(row.cells)}")
