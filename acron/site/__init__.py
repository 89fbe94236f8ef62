"""The site model: a single-column model of the weather at one place."""

from acron.site.forcing import Surroundings
from acron.site.model import Model
from acron.site.settings import CloudPreset, FogMode, Settings
from acron.site.state import Background, Precipitation, State

__all__ = [
    "Background",
    "CloudPreset",
    "FogMode",
    "Model",
    "Precipitation",
    "Settings",
    "State",
    "Surroundings",
]
