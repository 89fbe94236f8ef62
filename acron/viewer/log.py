"""The flight log: one JSON object a line."""

import dataclasses
import json
import time
from pathlib import Path

from acron.core.files import writing
from acron.viewer.pilot import Pilot
from acron.world import World

_INTERVAL_S = 0.5


class Log:
    """Each line is written whole and at once, so the file can be read while it grows."""

    def __init__(self, path: Path) -> None:
        self._path, self._due_s = path, 0.0
        with writing(path):
            self._file = path.open("wb", buffering=0)

    def keep(self, world: World, pilot: Pilot, frames_per_s: float) -> None:
        """Write a line if one is due."""
        if (now_s := time.monotonic()) < self._due_s:
            return
        # On a fixed grid, so that slow frames do not thin the log out.
        self._due_s = (now_s // _INTERVAL_S + 1) * _INTERVAL_S
        snapshot, flight = world.snapshot, pilot.flight
        record = dataclasses.asdict(snapshot.site) | {
            "time_scale": snapshot.time_scale,
            "camera": [*flight.position_m, flight.bearing_deg, flight.pitch_deg],
            "speed_mps": flight.speed_mps,
            "variometer_mps": pilot.glider.variometer_mps if pilot.glider else None,
            "scenario": world.scenario.name,
            "manual_rain_mm_h": snapshot.manual_rain_mm_h,
            "frames_per_s": frames_per_s,
        }
        with writing(self._path):
            self._file.write(f"{json.dumps(record)}\n".encode())
