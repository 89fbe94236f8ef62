"""The column of air over a place: its temperature, humidity, pressure and wind with height."""

from acron.upper_air.sounding import Sounding, parse_sounding, read_sounding

__all__ = ["Sounding", "parse_sounding", "read_sounding"]
