"""Draws a world's weather into any Panda3D scene."""

from acron.render.overlays.geometry import DEBUG_VIEWS
from acron.render.warmup import warm_up
from acron.render.weather import Weather, attach

__all__ = ["DEBUG_VIEWS", "Weather", "attach", "warm_up"]
