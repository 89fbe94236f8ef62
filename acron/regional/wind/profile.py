"""The default wind profile through the boundary layer, and the stage that adds storm draughts."""

import math

from acron import physics
from acron.atmosphere.probe import DECK_AT, OWN
from acron.core.arrays import Floats, Record, Records
from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.storms.draughts import (
    DRAUGHT_REACH_RADII,
    add_draughts,
)

BOUNDARY_LAYER_M = 600.0
_SURFACE_LAYER_M = 100.0
_OUTFLOW_THINS_M = (300.0, 1200.0)  # above the ground


@formula
def outflow_at(sample: Record) -> complex:
    """Return the cells' cold-pool outflow at a sample's height, as east + 1j × north."""
    share = 1.0 - smoothstep(*_OUTFLOW_THINS_M, sample.above_ground_m)
    return complex(share * sample.outflow_east_mps, share * sample.outflow_north_mps)


@formula
def _apply_profile(sample: Record, params: Record) -> None:
    """Turn a sample's free wind into a logarithmic profile near the ground, and add outflow."""
    low_m = min(sample.above_ground_m, _SURFACE_LAYER_M)
    profile = params.gustiness * physics.log_wind_ratio(low_m, params.roughness_m)
    free_mps = sample.east_mps, sample.north_mps
    free_share = smoothstep(_SURFACE_LAYER_M, BOUNDARY_LAYER_M, sample.above_ground_m)
    outflow_mps = outflow_at(sample)
    sample.east_mps = (
        mix(profile * sample.ambient_east_mps, free_mps[0], free_share) + profile * outflow_mps.real
    )
    sample.north_mps = (
        mix(profile * sample.ambient_north_mps, free_mps[1], free_share)
        + profile * outflow_mps.imag
    )


@noalloc_kernel
def fill_default_wind(
    params_table: Records, cells: Records, samples: Records, decks: Floats
) -> None:
    """Write each sample's default wind, with the outflow and the draughts of storm cells."""
    for at in range(samples.size):
        sample, base_m = samples[at], decks[min(at, len(decks) - 1), OWN, DECK_AT.base_m]
        _apply_profile(sample, params_table[0])
        for index in range(cells.size):
            cell = cells[index]
            apart_m2 = (sample.x_m - cell.x_m) ** 2 + (sample.y_m - cell.y_m) ** 2
            if apart_m2 < (DRAUGHT_REACH_RADII * cell.radius_m) ** 2:
                add_draughts(
                    sample, cell, math.sqrt(apart_m2) / cell.radius_m, sample.altitude_m - base_m
                )
