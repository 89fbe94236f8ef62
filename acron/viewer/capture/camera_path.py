"""A film's camera path: keyframes read from a TOML file, and a spline through them."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from acron.core.errors import InputError
from acron.core.files import read_table
from acron.core.settings import Number, SettingsError, SettingsModel, Whole
from acron.viewer.view import CEILING_M, FLOOR_M, FOV_RANGE_DEG, RANGE_M, Pose

LONGEST_FILM_S = 3600.0
MOST_KEYFRAMES = 1000
_MOST_BYTES = 256 * 1024

KeyframeCoordinate = Annotated[Number, Field(ge=-RANGE_M, le=RANGE_M)]
KeyframeHeight = Annotated[Number, Field(ge=FLOOR_M, le=CEILING_M)]


class Keyframe(SettingsModel):
    """One `[[keys]]` table of a path file. A value that is left out keeps the previous one."""

    at_s: Number = Field(ge=0, le=LONGEST_FILM_S)
    position_m: tuple[KeyframeCoordinate, KeyframeCoordinate, KeyframeHeight] | None = None
    bearing_deg: Number | None = Field(default=None, ge=-360, le=360)
    pitch_deg: Number | None = Field(default=None, ge=-90, le=90)
    fov_deg: Number | None = Field(default=None, ge=FOV_RANGE_DEG[0], le=FOV_RANGE_DEG[1])


class _PathFile(SettingsModel):
    version: Whole = Field(default=1, ge=1, le=1)
    keys: tuple[Keyframe, ...] = ()

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if not 1 <= len(self.keys) <= MOST_KEYFRAMES:
            why = f"should list 1 to {MOST_KEYFRAMES} tables of [[keys]], not {len(self.keys)}"
            raise SettingsError(("keys", why))
        for number, (before, key) in enumerate(itertools.pairwise(self.keys), 1):
            if key.at_s < before.at_s + 0.001:
                why = f"should be later than the key before, at {before.at_s:g} (got {key.at_s:g})"
                raise SettingsError((f"keys.{number}.at_s", why))
        return self


def read_keyframes(path: str | os.PathLike[str]) -> tuple[Keyframe, ...]:
    """Read a camera path file. One `InputError` names every mistake."""
    table = read_table(Path(path), "camera path", _MOST_BYTES)
    try:
        return _PathFile(**table).keys
    except SettingsError as error:
        lines = (f"{path}: {key}: {why}" for key, why in error.problems)
        raise InputError("\n".join(lines)) from None


class CameraPath:
    """A monotone cubic spline (Fritsch and Butland), so the camera never overshoots a keyframe."""

    def __init__(self, start: Pose, fov_deg: float, keys: Sequence[Keyframe] = ()) -> None:
        rows = [[*start, fov_deg]]
        for key in keys:
            given = *(key.position_m or [None] * 3), key.bearing_deg, key.pitch_deg, key.fov_deg
            pairs = zip(rows[-1], given, strict=True)
            rows.append([before if now is None else now for before, now in pairs])
        times_s = [0.0, *(key.at_s for key in keys)]
        if keys and keys[0].at_s == 0.0:
            del rows[0], times_s[0]
        self._times_s, self._values = np.array(times_s), np.array(rows, np.float64)
        self._values[:, 3] = np.unwrap(self._values[:, 3], period=360.0)  # the short way round

        self._slopes = np.zeros_like(self._values)
        if len(rows) > 1:
            spans_s = np.diff(self._times_s)[:, None]
            chords = np.diff(self._values, axis=0) / spans_s
            into, out = chords[:-1], chords[1:]
            first, second = 2 * spans_s[1:] + spans_s[:-1], spans_s[1:] + 2 * spans_s[:-1]
            product, blend = (first + second) * into * out, first * out + second * into
            np.divide(product, blend, out=self._slopes[1:-1], where=into * out > 0.0)
            self._slopes[[0, -1]] = chords[[0, -1]]

    def at(self, time_s: float) -> tuple[Pose, float]:
        """Return the pose and the field of view. After the last keyframe they are constant."""
        index = int(np.searchsorted(self._times_s, time_s, "right")) - 1
        row = self._values[index]
        if index + 1 < len(self._times_s):
            span_s = self._times_s[index + 1] - self._times_s[index]
            done = (time_s - self._times_s[index]) / span_s
            leaving, arriving = self._slopes[index : index + 2] * span_s
            row = row + (self._values[index + 1] - row) * done**2 * (3.0 - 2.0 * done)
            row += done * (1.0 - done) * (leaving * (1.0 - done) - arriving * done)
        *position_m, bearing_deg, pitch_deg, fov_deg = row.tolist()
        return Pose.at(position_m, bearing_deg, pitch_deg), fov_deg
