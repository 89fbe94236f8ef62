"""The interfaces by which a world makes its cloud layers vary from place to place."""

from collections.abc import Callable
from typing import NamedTuple

from acron.core.arrays import Floats


class Decks(NamedTuple):
    """The three decks over some places. The first four members are as in `Deck`."""

    cover: Floats
    base_m: Floats
    depth_m: Floats
    stratiform: Floats
    middle_cover: Floats
    middle_veil: Floats
    """The middle sheet's `Sheet.veil`."""
    high_cover: Floats
    high_veil: Floats
    streets: Floats
    """0..1: how far the cumulus keeps to rows along `Deck.street_bearing_deg`."""


DeckField = Callable[[Floats, Floats], Decks]
"""The decks at x and y, each (n,). They must be smooth over 2 km, the spacing they are drawn at."""

CumulusField = Callable[[float, float, float], Floats]
"""The single cumulus within a reach of x and y, along each axis.

A row is x, y, radius and depth in metres, and a number from 0 to 1 that fixes the cloud's lobes.
They stand on the low deck's base, and drift with it.
"""
