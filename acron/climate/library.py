"""Finds and loads a climate by its name or its path."""

import os
from functools import lru_cache
from pathlib import Path

from acron.climate.dat_file import Climate, read_dat
from acron.climate.generator import DEFAULT_SEED, generate
from acron.climate.months import Month, read_ini
from acron.core.errors import InputError
from acron.core.paths import CONFIG
from acron.core.settings import suggestion

_FOLDER = CONFIG / "climates"
_generate = lru_cache(maxsize=8)(generate)


def bundled_climates() -> tuple[str, ...]:
    """Return the names that `load_climate` knows. Their figures are illustrative."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.ini")))


def _find(name_or_path: str | os.PathLike[str]) -> Path:
    """Return the file of a bundled name in any letter case, or else the path itself."""
    names = bundled_climates()
    if isinstance(name_or_path, str) and name_or_path.lower() in names:
        return _FOLDER / f"{name_or_path.lower()}.ini"
    path = Path(name_or_path)
    if not os.path.exists(path):  # noqa: PTH110 (pathlib raises on a name that is too long)
        advice = suggestion(path.stem, names)
        raise InputError(f"there is no climate file {path}; for a bundled one, {advice}")
    return path


def load_months(name_or_path: str | os.PathLike[str]) -> tuple[Month, ...]:
    """Return the months of a bundled climate or of an ini file."""
    return read_ini(_find(name_or_path))


def load_climate(name_or_path: str | os.PathLike[str], seed: int = DEFAULT_SEED) -> Climate:
    """Generate a bundled climate or an `.ini` with `seed`, or read any other file as a `.dat`."""
    path = _find(name_or_path)
    if path.suffix.lower() == ".ini":
        return _generate(read_ini(path), seed, os.fspath(name_or_path))
    return read_dat(path)
