"""A seeded field of highs and lows, and the kind of tile that it gives each square.

Arrays are indexed [along, across]. `along` counts upwind, which is the order in which a place
meets the tiles, and `across` counts toward the equator. Both wrap round.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.interpolation import mix
from acron.core.random import uniforms
from acron.regional.airmass.tiles import CHAIN, KINDS, WARM_FRONT

SHAPE = (512, 256)
LOWEST_HPA, HIGHEST_HPA = 995.0, 1031.0
_CLASS_HPA = (HIGHEST_HPA - LOWEST_HPA) / len(CHAIN)
_STEEPEST_HPA = 1.98  # from one tile to the next
_SPACING = 28.0  # tiles from one low to the next
_JITTER = 0.11  # of that
# The pressure at a frontal system's ends, its warm front's start and end, and its cold front.
_SYSTEM_HPA = (1014.5, 1013.0, 1007.5, 1005.5, 1011.0)


class SynopticField(NamedTuple):
    """The sea-level pressure and the kind of every tile of the lattice."""

    pressure_hpa: Floats
    kind: NDArray[np.intp]  # an index into `KINDS`


def synoptic_field(seed: int, scale: float) -> SynopticField:
    """Return the field of a seed. All but the fronts themselves grows with `scale`, from 1."""
    counts = [round(side / (_SPACING * scale)) for side in SHAPE]
    spacing = np.divide(SHAPE, counts)
    cells = np.indices(counts).reshape(2, -1).T
    lows, highs = (
        spacing * (cells + offset + _JITTER * (2.0 * uniforms(seed, name, *cells.shape) - 1.0))
        for name, offset in (("lows", 0.0), ("highs", 0.5))
    )
    # No distance changes by more than 1 a tile, so half their difference does not either.
    reach = int(spacing.max())
    balance = 0.5 * (_distance(lows, reach) - _distance(highs, reach))
    middle_hpa = 0.5 * (LOWEST_HPA + HIGHEST_HPA)
    pressure_hpa = np.clip(middle_hpa + _STEEPEST_HPA / scale * balance, LOWEST_HPA, HIGHEST_HPA)

    fronts = np.full(SHAPE, -1)
    for low, draws in zip(lows, uniforms(seed, "fronts", len(lows), 4), strict=True):
        _add_system(pressure_hpa, fronts, low, draws, scale)
    by_class = np.minimum((pressure_hpa - LOWEST_HPA) // _CLASS_HPA, len(CHAIN) - 1)
    return SynopticField(
        pressure_hpa=pressure_hpa, kind=np.where(fronts >= 0, fronts, by_class.astype(np.intp))
    )


def _window(along: NDArray[np.intp], across: NDArray[np.intp]) -> tuple[NDArray[np.intp], ...]:
    """Return the index of a block of tiles, wrapped round the lattice."""
    return np.ix_(along % SHAPE[0], across % SHAPE[1])


def _distance(centres: Floats, reach: int) -> Floats:
    """Return each tile's distance to the nearest centre, in tiles."""
    squared = np.full(SHAPE, np.inf)
    steps = np.arange(-min(reach, SHAPE[1] // 2), min(reach, SHAPE[1] // 2))
    for centre in centres:
        along, across = (round(at) + steps for at in centre)
        window = _window(along, across)
        to_this = (along[:, None] - centre[0]) ** 2 + (across - centre[1]) ** 2
        squared[window] = np.minimum(squared[window], to_this)
    return np.asarray(np.sqrt(squared))


def _add_system(
    pressure_hpa: Floats, kinds: NDArray[np.intp], low: Floats, draws: Floats, scale: float
) -> None:
    """Lay a warm front, a warm sector and a cold front between cold sectors, beside a low."""
    ahead, warm, behind, width = np.rint(
        scale * mix(np.array([1.5, 1.5, 2.5, 4.5]), np.array([4.5, 4.5, 5.5, 9.0]), draws)
    ).astype(int)
    names = ["cold_sector"] * ahead + [*WARM_FRONT] + ["warm_sector"] * warm
    names += ["cold_front"] + ["cold_sector"] * behind
    length, cold_front = len(names), names.index("cold_front")
    first = round(low[0]) - length // 2, round(low[1] + 5.0 * scale)
    inside = _window(first[0] + np.arange(length), first[1] + np.arange(width))
    kinds[inside] = np.array([KINDS.index(name) for name in names])[:, None]

    # The field is held between two slopes that fall away from the system's own pressure. Neither
    # is steeper than the limit, so what is left between them is not.
    reach = int((HIGHEST_HPA - min(_SYSTEM_HPA)) / _STEEPEST_HPA * scale)
    along, across = np.arange(-reach, length + reach), np.arange(-reach, width + reach)
    own_hpa = np.interp(along, (0, ahead, ahead + 3, cold_front, length - 1), _SYSTEM_HPA)[:, None]
    outside = np.abs(along - along.clip(0, length - 1))[:, None]
    slack_hpa = _STEEPEST_HPA / scale * (outside + np.abs(across - across.clip(0, width - 1)))
    window = _window(first[0] + along, first[1] + across)
    pressure_hpa[window] = pressure_hpa[window].clip(own_hpa - slack_hpa, own_hpa + slack_hpa)
