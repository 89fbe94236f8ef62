"""Cloud density on the CPU: layers, voxel clouds ("heroes"), ice clouds and their noise."""

from acron.atmosphere.field import Clouds, Deck, Hero, Sheet, WeatherField
from acron.atmosphere.volume import CloudVolume

__all__ = ["CloudVolume", "Clouds", "Deck", "Hero", "Sheet", "WeatherField"]
