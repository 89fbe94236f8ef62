"""The first kernels of a sample, which are all that the ground's weather needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats, Records
from acron.core.boxes import Selection, box_of, group_by_cell
from acron.regional.sample_state import new_samples
from acron.regional.terrain_following import BaseFollowing, raise_deck_bases
from acron.world.land.swath import SwathState
from acron.world.sampling.anomaly import AnomalyField, SunRay
from acron.world.storm_index import NearbyStorms

SQUARE_M = 320_000.0
"""Far-flung places are sampled by squares, each with its own storms. One is centred on the site."""


def square_of(at_m: float) -> int:
    return round(at_m / SQUARE_M)


def in_squares(places_m: Floats) -> Sequence[Selection]:
    """Group rows that begin with x and y by their square."""
    if len(places_m) > 1:
        west, south, east, north = map(square_of, box_of(places_m))
        if west != east or south != north:
            return group_by_cell(*np.rint(places_m[:, :2] / SQUARE_M).T)
    return (slice(None),) * len(places_m[:1])


class SurfaceSampler(NamedTuple):
    """A sampler of the ambient air and the storm cells' effects, for places in one square."""

    site_row: Floats  # the site's `SampleState`, as floats
    anomaly: AnomalyField | None
    swath: SwathState | None
    nearby_storms: NearbyStorms | None  # the storms near these places
    level_decks: Floats  # over the site
    base_following: BaseFollowing | None

    def samples(self, points_m: Floats, ray: SunRay) -> tuple[Floats, Records, Floats]:
        """Return samples as floats and as records, and the decks along a ray: each's, or shared."""
        count, anomaly, decks = len(points_m), self.anomaly, None
        nearby_storms = self.nearby_storms if anomaly else None
        rows, samples = new_samples(self.site_row, points_m, spare=nearby_storms is not None)
        if anomaly:
            decks = anomaly.fill(rows, samples, ray if anomaly.has_skies else None)
        if self.base_following:
            decks = self.level_decks.repeat(len(samples), axis=0) if decks is None else decks
            raise_deck_bases(self.base_following, ray[0], samples, decks)
        if self.swath:
            self.swath.fill(samples)
        if nearby_storms and anomaly:
            nearby_storms.fill(samples, anomaly.site)
            rows, samples = rows[:count], samples[:count]
        return rows, samples, self.level_decks if decks is None else decks[:count]
