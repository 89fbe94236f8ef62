"""Real-time weather for Panda3D."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from acron.core.errors import AcronError
    from acron.render import Weather, attach
    from acron.world import Scenario, World, load_scenario, load_world, save_scenario

__version__ = "0.1.0"
__all__ = [
    "AcronError",
    "Scenario",
    "Weather",
    "World",
    "attach",
    "load_scenario",
    "load_world",
    "save_scenario",
]

_HOMES = {
    "AcronError": "acron.core.errors",
    "Scenario": "acron.world",
    "Weather": "acron.render",
    "World": "acron.world",
    "attach": "acron.render",
    "load_scenario": "acron.world",
    "load_world": "acron.world",
    "save_scenario": "acron.world",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: numba and Panda3D take most of a second to import.
    if name not in _HOMES:
        raise AttributeError(f"module 'acron' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
