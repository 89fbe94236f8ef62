"""The quality presets of `config/quality.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache

from acron.core.errors import InputError
from acron.core.paths import CONFIG


@dataclass(frozen=True)
class Quality:
    """A quality preset. `config/quality.toml` explains the fields."""

    name: str
    cloud_scale: float
    stride: int
    most_steps: int
    near_step_m: float
    step_angle: float
    shell_step: float
    sheet_step_share: float
    filter_detail: bool
    light_points: int
    light_steps: int
    air_stride: int
    air_steps: int
    shaft_steps: int
    history: bool
    smooth_edges: bool
    drops: int
    settle_cycles: int


@cache
def _presets() -> dict[str, Quality]:
    presets = tomllib.loads((CONFIG / "quality.toml").read_text("utf-8"))
    default = presets.pop("default")
    return {name: Quality(name=name, **default | changes) for name, changes in presets.items()}


def quality_names() -> tuple[str, ...]:
    return tuple(_presets())


def load_quality(name: str) -> Quality:
    if name not in _presets():
        raise InputError(f"quality {name!r} is not one of {', '.join(quality_names())}")
    return _presets()[name]
