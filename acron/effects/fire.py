"""Fire, smoke and the persistence of contaminants. All of these are game indices."""

import math

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.effects.limits import checked

GRASS_FUEL = 1.0
FOREST_FUEL = 0.6
_HEAVY_RAIN_MM_H = 25.0


@checked
def fuel_moisture_index_percent(relative_humidity: Values, wetness: Values = 0.0) -> Values:
    """Return the water in fine dead fuel: 3% in dry air, 25% in saturated air, 100% once soaked."""
    return 3.0 + 22.0 * relative_humidity + 75.0 * wetness


@checked
def fire_spread_index_mps(
    wind_mps: Values,
    fuel_moisture_percent: Values,
    slope_deg: Values = 0.0,
    fuel: Values = GRASS_FUEL,
) -> Values:
    """Return a fire's rate of spread. Downhill counts as level, and over 45° as 45°."""
    slope_percent = 100.0 * np.tan(np.radians(clamp(slope_deg, 0.0, 45.0)))
    driven = (1.0 + 0.2 * wind_mps) * (1.0 + 0.1 * slope_percent)
    return 0.03 * fuel * driven * np.exp(-0.05 * fuel_moisture_percent)


class Fire:
    """A fire, or an array of them, that grows as a circle from a point."""

    def __init__(self) -> None:
        self.radius_m: Values = 0.0

    @checked
    def step(self, dt_s: Values, spread_mps: Values) -> None:
        """Burn for so long at a steady `fire_spread_index_mps`."""
        self.radius_m = self.radius_m + spread_mps * dt_s

    @property
    def area_m2(self) -> Values:
        return math.pi * self.radius_m**2

    @property
    def perimeter_m(self) -> Values:
        return math.tau * self.radius_m


@checked
def smoke_dispersal_index(
    air_c: Values,
    relative_humidity: Values,
    wind_mps: Values,
    turbulence: Values = 0.0,
    rain_mm_h: Values = 0.0,
) -> Values:
    """Return how thick smoke stays, 0..1.56: 1 in still, dry, mild air, and less as it clears."""
    carried = (1.0 + 0.12 * wind_mps) * (1.0 + 0.5 * turbulence)
    washed = 1.0 + 3.0 * np.minimum(rain_mm_h / _HEAVY_RAIN_MM_H, 1.0)
    swollen = 1.0 + 0.4 * np.maximum(relative_humidity - 0.5, 0.0)
    held_down = (1.0 + 0.3 * (air_c < 5.0)) / (1.0 + 0.015 * np.maximum(air_c - 15.0, 0.0))
    return swollen * held_down / (carried * washed)


@checked
def persistence_index(
    air_c: Values, relative_humidity: Values, wind_mps: Values, persistence_at_15c: Values = 1.0
) -> Values:
    """Return a contaminant's lifetime, in the unit of its life in still air at 15 °C and 50%."""
    decay = 2.0 ** ((air_c - 15.0) / 10.0) * (0.5 + relative_humidity) * (1.0 + 0.05 * wind_mps)
    return persistence_at_15c / decay
