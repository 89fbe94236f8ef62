"""Weather over years: climate files, and the weather that they give a site."""

from acron.climate.dat_file import Climate, Day, read_dat, write_dat
from acron.climate.generator import DEFAULT_SEED, generate
from acron.climate.library import bundled_climates, load_climate, load_months
from acron.climate.listing import listing
from acron.climate.months import Month, read_ini
from acron.climate.place import fit_place

__all__ = [
    "DEFAULT_SEED",
    "Climate",
    "Day",
    "Month",
    "bundled_climates",
    "fit_place",
    "generate",
    "listing",
    "load_climate",
    "load_months",
    "read_dat",
    "read_ini",
    "write_dat",
]
