"""The flight log that `--log` writes: one JSON object a line."""

import dataclasses
import json
import shutil
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path

from acron.core.files import writing
from acron.viewer.input.pilot import Pilot
from acron.world import World

_INTERVAL_S = 0.5


class FlightLog:
    """A log of the site's weather and the camera, written twice a second.

    Each line is written whole or not at all, so the file can be read while it grows. An earlier
    `NAME.jsonl` becomes `NAME.previous.jsonl`.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._due_s = path, 0.0
        with writing(path):
            self._file = FileIO(path, "a")  # refuses a read-only file before anything is moved
            if path.is_file() and path.stat().st_size:
                self._file.close()  # Windows renames no open file
                self._file = _rotate(path.resolve())

    def write_if_due(self, world: World, pilot: Pilot, frames_per_s: float) -> None:
        if (now_s := time.monotonic()) < self._due_s:
            return
        # On a fixed grid, so that slow frames do not thin the log out.
        self._due_s = (now_s // _INTERVAL_S + 1) * _INTERVAL_S
        snapshot, camera = world.snapshot, pilot.camera
        record = dataclasses.asdict(snapshot.site) | {
            "precipitation_mm_h": snapshot.site.precipitation_mm_h,
            "time_scale": snapshot.time_scale,
            "camera": [*camera.position_m, camera.bearing_deg, camera.pitch_deg],
            "speed_mps": camera.speed_mps,
            "variometer_mps": pilot.glider.variometer_mps if pilot.glider else None,
            "scenario": world.scenario.name,
            "manual_rain_mm_h": snapshot.manual_rain_mm_h,
            "frames_per_s": frames_per_s,
        }
        with writing(self._path):
            self._append(f"{json.dumps(record)}\n".encode())

    def _append(self, line: bytes) -> None:
        written = 0
        try:
            while written < len(line):  # a full disk takes a part, and refuses only the rest
                written += self._file.write(line[written:])
        except OSError:
            with suppress(OSError):  # a pipe or a device gives nothing back
                self._file.truncate(self._file.tell() - written)
            raise


def _rotate(path: Path) -> FileIO:
    previous = path.replace(path.with_stem(f"{path.stem}.previous"))
    file = FileIO(path, "a")
    with suppress(OSError):  # not every file system has permissions
        shutil.copymode(previous, path)
    return file
