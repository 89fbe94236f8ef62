"""The range of each argument, by its name, and the decorator that checks functions against it."""

import functools
import inspect
import math
import reprlib
from typing import NamedTuple, cast

import numpy as np

from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.jit.kernels import Function


class Limit(NamedTuple):
    """The closed range that an argument must lie in."""

    low: float
    high: float

    def admit(self, name: str, value: object) -> Values:
        """Return the value as a float or float64 array, or raise an `InputError` naming it."""
        if isinstance(value, float | int) and self.low <= value <= self.high:
            return float(value)
        try:
            array = np.asarray(value)
        except ValueError:  # a ragged list
            raise self._refusal(name, value) from None
        if array.dtype.kind not in "biuf":
            raise self._refusal(name, value)
        array = array.astype(np.float64, copy=False)
        if array.size and not (self.low <= array.min() and array.max() <= self.high):
            inside = (array >= self.low) & (array <= self.high)
            raise self._refusal(name, array[~inside][0].item())
        return array if array.ndim else float(array)

    def _refusal(self, name: str, value: object) -> InputError:
        return InputError(
            f"{name} should be a number from {self.low:g} to {self.high:g}, "
            f"not {reprlib.repr(value)}"
        )


# Wide enough for any weather that a world can give, and narrow enough to catch kelvins, pascals
# and percentages. Every formula is finite over them.
_SHARED_LIMITS = {
    "relative_humidity cloud_cover direct_share turbulence slip ducting": Limit(0, 1),
    "paved wetness snow_cover soil_moisture runoff_share": Limit(0, 1),
    "air_c": Limit(-200, 80),
    "ground_excess_c": Limit(-100, 100),
    "pressure_hpa": Limit(0.01, 1200),
    "density_kg_m3": Limit(1e-6, 5),
    "wind_mps wind_2m_mps": Limit(0, 500),
    "rain_mm_h": Limit(0, 1e5),
    "ghi_wm2": Limit(0, 1500),
    "net_radiation_wm2 soil_heat_wm2": Limit(-1500, 1500),
    "sun_elevation_deg slope_deg": Limit(-90, 90),
    "altitude_m": Limit(-2000, 100_000),
    "climb_m obstacle_m": Limit(-100_000, 100_000),
    "above_ground_m": Limit(0, 100_000),
    "visibility_m fetch_m": Limit(0, math.inf),
    "frost_depth_m thaw_depth_m fuel_moisture_percent sunspots": Limit(0, 1000),
    "degree_days freezing_degree_days": Limit(0, 1e7),
    "edr fuel cn2 spread_mps": Limit(0, 10),
    "ozone_du": Limit(50, 700),
    "wheel_load_n persistence_at_15c passes base_flow_m3_s": Limit(0, 1e9),
    "ground_pressure_kpa cone_index_kpa undisturbed_kpa": Limit(0, 1e6),
    "required_kpa width_m": Limit(1, 1e5),
    "area_km2": Limit(1e-3, 1e7),
    "distance_m before_m beyond_m": Limit(1, 1e13),
    "frequency_hz sky_wave_hz": Limit(1e3, 1e12),
    "path_loss_db terrain_db flare_db": Limit(0, 1e12),
    "budget_db": Limit(1, 400),
    "from_m to_m": Limit(-1e7, 1e7),
    "time_s epoch_s": Limit(-1e12, 1e12),
    "dt_s": Limit(0, 1e12),
    "period_s lag_s recovery_s": Limit(1e-3, 1e12),
    "speed_deg_h": Limit(0, 360),
    "amplitude_m": Limit(0, 20),
    "phase_deg": Limit(-360, 360),
}
LIMITS = {name: limit for names, limit in _SHARED_LIMITS.items() for name in names.split()}
_NOT_NUMBERS = {"self", "salt", "seed", "surface", "port", "terrain"}
_POINTS = {"from_m", "to_m"}  # their last axis is x, y and z, and does not broadcast


def admit(name: str, value: object) -> Values:
    """Return one value, checked against the limit of its name."""
    return LIMITS[name].admit(name, value)


def checked(function: Function) -> Function:
    """Make a function check its arguments' `LIMITS`, take lists as arrays, and return `plain`."""
    parameters = inspect.signature(function).parameters
    names = tuple(parameters)
    limits = {name: LIMITS[name] for name in names if name not in _NOT_NUMBERS}
    optional = {name for name in names if parameters[name].default is None}

    def admitted(name: str, value: object, shapes: dict[str, tuple[int, ...]]) -> object:
        if name not in limits or (value is None and name in optional):
            return value
        number = limits[name].admit(name, value)
        if type(number) is not float:
            shapes[name] = number.shape[:-1] if name in _POINTS else number.shape
        return number

    @functools.wraps(function)
    def checking(*given: object, **named: object) -> object:
        shapes: dict[str, tuple[int, ...]] = {}
        values = [admitted(name, value, shapes) for name, value in zip(names, given, strict=False)]
        named = {name: admitted(name, value, shapes) for name, value in named.items()}
        if len(shapes) > 1:
            check_shapes(shapes)
        return plain(function(*values, *given[len(names) :], **named))

    return cast(Function, checking)


def plain(value: Values) -> Values:
    """Convert a NumPy scalar to Python's own type. Arrays are left alone."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def check_shapes(shapes: dict[str, tuple[int, ...]]) -> None:
    """Refuse named arrays that do not broadcast together."""
    try:
        np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise InputError(f"these arrays do not broadcast together: {listed}") from None
