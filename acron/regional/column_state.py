"""The weather of one place in a region, as the row of numbers that tiles and stations blend."""

from typing import Any, NamedTuple, TypeAlias

from acron.core.conditions import Values

ColumnRow: TypeAlias = Any  # a float for each field of `ColumnState`; `AT` is not typed as integers


class ColumnState(NamedTuple):
    """A column's surface weather and cloud layers, at the site's elevation and outside storms.

    The fields are arrays, for many places.
    """

    # The first `RANDOM_CHANNELS` are those that each tile picks at random from its kind's ranges.
    air_c: Values = 0.0
    dew_point_c: Values = 0.0
    haze_per_m: Values = 0.0
    wind_east_mps: Values = 0.0  # at 10 m; of a tile, less the scenario's own wind
    wind_north_mps: Values = 0.0
    base_m: Values = 0.0  # of the low deck, above the site
    convection: Values = 0.0  # its strength: 1 is a day of large cumulus
    pressure_hpa: Values = 0.0  # at sea level
    cover: Values = 0.0  # of the low deck, with its cumulus
    layer_cover: Values = 0.0  # of the low deck, without its cumulus
    depth_m: Values = 0.0
    stratiform: Values = 0.0
    middle_cover: Values = 0.0
    middle_veil: Values = 0.0
    high_cover: Values = 0.0
    high_veil: Values = 0.0  # negative for cirrocumulus
    streets: Values = 0.0
    rain_mm_h: Values = 0.0  # from the low deck, as water
    rain_deck_cover: Values = 0.0  # as in the site's `ForcingSeries`
    turbulence: Values = 0.0
    patchiness: Values = 0.0
    fog_per_m: Values = 0.0
    fog_depth_m: Values = 0.0
    wet_bulb_shift_c: Values = 0.0
    film_mm: Values = 0.0  # an estimate of the water that this rain has left
    puddle_mm: Values = 0.0
    snow_cover: Values = 0.0  # an estimate too
    blown_snow_mm_h: Values = 0.0
    mean_air_c: Values = 0.0  # of the air mass
    station_above_m: Values = 0.0  # the height above the site at which the air was measured


CHANNELS = len(ColumnState._fields)
AT = ColumnState._make(range(CHANNELS))
"""The index of each quantity in a row."""
RANDOM_CHANNELS = AT.cover
