"""Conditions and effects as labelled readings in metric or aviation units, for HUD and CLI."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple

from acron.core.conditions import Conditions, Surface
from acron.core.units import FOOT_M
from acron.effects import Report
from acron.effects.limits import plain
from acron.physics.wind import from_deg
from acron.terrain import LandCover
from acron.viewer.view import Rows

UnitSystem = Literal["metric", "aviation"]
Readings = dict[str, Any]


@dataclass(frozen=True)
class _Unit:
    """A formatter of SI values in one unit."""

    symbol: str
    digits: int
    per_si: float = 1.0

    def __call__(self, value: float) -> str:
        return f"{value * self.per_si:z,.{self.digits}f}{self.symbol}"


class _Formats(NamedTuple):
    """The formatters of a kind of quantity, in each system of units."""

    metric: Callable[[Any], str]
    aviation: Callable[[Any], str]


def _in_both(write: Callable[[Any], str]) -> _Formats:
    return _Formats(metric=write, aviation=write)


def _range(small: _Unit, large: _Unit) -> Callable[[float], str]:
    return lambda metres: small(metres) if metres * large.per_si < 1.0 else large(metres)


_FEET = _Unit(" ft", digits=0, per_si=1 / FOOT_M)
_WORD = _in_both(str)
_INDEX = _in_both(_Unit("", digits=2))
_PERCENT = _in_both(_Unit("%", digits=0, per_si=100))
_CELSIUS = _in_both(_Unit(" °C", digits=1))
_DECIBELS = _in_both(_Unit(" dB", digits=1))
_BEARING = _in_both(lambda degrees: f"{round(degrees) % 360 or 360:03}°")
_ALTITUDE = _Formats(metric=_Unit(" m", digits=0), aviation=_FEET)
_LEVEL = _Formats(metric=_Unit(" m", digits=2), aviation=replace(_FEET, digits=1))
_DEPTH = _Formats(
    metric=_Unit(" cm", digits=0, per_si=100), aviation=_Unit(" in", digits=1, per_si=1 / 0.0254)
)
_SPEED = _Formats(
    metric=_Unit(" m/s", digits=1), aviation=_Unit(" kt", digits=0, per_si=3600 / 1852)
)
_CLIMB = _Formats(
    metric=_Unit(" m/s", digits=1), aviation=_Unit(" ft/min", digits=0, per_si=60 / FOOT_M)
)
_SPREAD_RATE = _Formats(
    metric=_Unit(" m/min", digits=1, per_si=60),
    aviation=_Unit(" ft/min", digits=1, per_si=60 / FOOT_M),
)
_PRESSURE = _Formats(
    metric=_Unit(" hPa", digits=1), aviation=_Unit(" inHg", digits=2, per_si=1 / 33.8639)
)
_RATE = _Formats(
    metric=_Unit(" mm/h", digits=2), aviation=_Unit(" in/h", digits=3, per_si=1 / 25.4)
)
_FLOW = _Formats(
    metric=_Unit(" m3/s", digits=1), aviation=_Unit(" ft3/s", digits=0, per_si=FOOT_M**-3)
)
_DISTANCE = _Formats(
    metric=_range(_Unit(" m", digits=0), _Unit(" km", digits=1, per_si=1e-3)),
    aviation=_range(_FEET, _Unit(" SM", digits=1, per_si=1 / 1609.344)),
)

# The sections, and in each the name, label and formats of its readings.
SECTIONS: dict[str, dict[str, tuple[str, _Formats]]] = {
    "Weather": {
        "altitude_m": ("Altitude", _ALTITUDE),
        "air_c": ("Air", _CELSIUS),
        "dew_point_c": ("Dew point", _CELSIUS),
        "relative_humidity": ("Humidity", _PERCENT),
        "pressure_hpa": ("Pressure", _PRESSURE),
        "wind_speed_mps": ("Wind", _SPEED),
        "wind_from_deg": ("Wind from", _BEARING),
        "lift_mps": ("Lift", _CLIMB),
        "visibility_m": ("Visibility", _DISTANCE),
        "precipitation_mm_h": ("Precipitation", _RATE),
        "rain_mm_h": ("Rain", _RATE),
        "snow_mm_h": ("Snow", _RATE),
        "hail_mm_h": ("Hail", _RATE),
        "cloud_cover": ("Cloud above", _PERCENT),
        "cloud_density": ("In cloud", _PERCENT),
        "sunlight": ("Sunlight", _PERCENT),
    },
    "Air": {
        "wet_bulb_c": ("Wet bulb", _CELSIUS),
        "vapour_pressure_hpa": ("Vapour pressure", _PRESSURE),
        "virtual_temperature_k": ("Virtual temperature", _in_both(_Unit(" K", digits=1))),
        "air_density_kg_m3": ("Density", _in_both(_Unit(" kg/m3", digits=3))),
        "pressure_altitude_m": ("Pressure altitude", _ALTITUDE),
        "density_altitude_m": ("Density altitude", _ALTITUDE),
        "turbulence_class": ("Turbulence*", _WORD),
        "edr_index": ("Eddy dissipation*", _INDEX),
        "rain_extinction_per_m": (
            "Rain extinction",
            _in_both(_Unit(" /km", digits=2, per_si=1000)),
        ),
        "visibility_index": ("Clarity*", _INDEX),
        "seeing_index": ("Shimmer*", _INDEX),
        "smoke_dispersal_index": ("Smoke lingers*", _INDEX),
        "persistence_index": ("Persistence*", _INDEX),
    },
    "People": {
        "wbgt_c": ("Heat stress, WBGT", _CELSIUS),
        "wind_chill_c": ("Wind chill", _CELSIUS),
        "uv_index": ("UV index", _in_both(_Unit("", digits=1))),
        "useful_consciousness_s": ("Without oxygen", _in_both(_Unit(" s", digits=0))),
    },
    "Machines": {
        "engine_power_index": ("Engine power*", _PERCENT),
        "turbo_power_index": ("Turbocharged*", _PERCENT),
        "path_loss_db": ("Radio path loss", _DECIBELS),
        "link_margin_db": ("Link margin", _DECIBELS),
        "propagation_index": ("Propagation*", _INDEX),
        "ducting_index": ("Ducting*", _INDEX),
        "ionospheric_absorption_index_db": ("HF absorption*", _DECIBELS),
    },
    "Ground below": {
        "land_cover": ("Cover", _WORD),
        "surface_state": ("Surface", _WORD),
        "traction_index": ("Traction*", _INDEX),
        "cone_index_kpa": ("Cone index*", _in_both(_Unit(" kPa", digits=0))),
        "passability_index": ("Passability*", _PERCENT),
        "frost_depth_m": ("Frost", _DEPTH),
        "thaw_depth_m": ("Thaw", _DEPTH),
        "penman_monteith_mm_h": ("Evaporation", _RATE),
        "fire_spread_index_mps": ("Fire spread*", _SPREAD_RATE),
        "avalanche_slope_index": ("Avalanche slope*", _INDEX),
    },
    "Water": {
        "river_flow_m3_s": ("River flow", _FLOW),
        "river_rise_m": ("River rise", _LEVEL),
        "beaufort_number": ("Beaufort force", _WORD),
        "wave_height_m": ("Open-sea waves", _LEVEL),
        "tide_m": ("Synthetic tide", _LEVEL),
    },
}
FOOTNOTE = "* a game index"
_SOUNDING_COLUMNS = (
    "altitude_m pressure_hpa air_c dew_point_c relative_humidity wind_from_deg wind_speed_mps "
    "lift_mps visibility_m cloud_density turbulence_class"
)


def plain_conditions(here: Conditions) -> Readings:
    """Return one point's conditions as plain values, with total precipitation and wind parts."""
    east_mps, north_mps, up_mps = wind_mps = here.wind_mps.tolist()
    values = _plain_fields(here) | {
        "precipitation_mm_h": float(here.precipitation_mm_h),
        "wind_mps": wind_mps,
        "wind_speed_mps": math.hypot(east_mps, north_mps),
        "wind_from_deg": float(from_deg(complex(east_mps, north_mps))),
        "lift_mps": up_mps,
    }
    if here.surface:
        cover = LandCover(here.surface.land_cover).name.lower()
        values["surface"] = _plain_fields(here.surface) | {"land_cover": cover}
    return values


def sections(here: Conditions, effects: Report, units: UnitSystem) -> dict[str, Rows]:
    """Return rows of label and value under each heading, for the readings that apply at a point."""
    values = _readings(here, effects)
    return {
        heading: [
            (label, getattr(formats, units)(values[name]))
            for name, (label, formats) in readings.items()
            if name in values
        ]
        for heading, readings in SECTIONS.items()
    }


def sounding_table(
    levels: Iterable[tuple[Conditions, Report]], units: UnitSystem
) -> list[list[str]]:
    """Return a row of labels, and a row of readings for each level."""
    known = SECTIONS["Weather"] | SECTIONS["Air"]
    columns = {name: known[name] for name in _SOUNDING_COLUMNS.split()}
    table = [[label for label, _ in columns.values()]]
    for level in levels:
        values = _readings(*level)
        table.append(
            [getattr(formats, units)(values[name]) for name, (_, formats) in columns.items()]
        )
    return table


def _readings(here: Conditions, effects: Report) -> Readings:
    values = plain_conditions(here)
    return {**(values["surface"] or {}), **values, **effects}


def _plain_fields(record: Conditions | Surface) -> Readings:
    return {field.name: plain(getattr(record, field.name)) for field in fields(record)}
