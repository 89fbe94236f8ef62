"""Level of detail for heroes. Each fades before its rank changes, so that none pops."""

import math
from collections.abc import Sequence
from dataclasses import replace

from acron.atmosphere import Clouds, Hero
from acron.core.conditions import Vector
from acron.render.gpu.uniforms import declared_floats
from acron.world.storm_index import SIGHT_M, IndexedStorm

NEAR_HEROES = declared_floats("u_hero_growths")
"""The number of heroes that keep all their voxels, and cast shadows."""

DISTANT_FLOATS = 20
DISTANT_HEROES = declared_floats("u_distant") // DISTANT_FLOATS
_FADES_FROM = 0.9  # of the distance at which it is gone
_MOST_FADING = 2  # or a whole cluster would, seen from afar
_FULL_RANK_STRENGTH = 0.25  # from which a hero claims its full rank


def _lod_distance_m(hero: Hero, camera_m: Vector) -> float:
    """Return the distance that ranks a hero: mostly that to its box.

    A hero that is only forming counts as far, so that it displaces none.
    """
    sides = zip(camera_m, hero.origin_m, hero.size_m, strict=True)
    gap_m = math.hypot(*(max(low - at, at - low - side, 0.0) for at, low, side in sides))
    presence = min(max(hero.strength, hero.anvil, 1e-6) / _FULL_RANK_STRENGTH, 1.0)
    return (gap_m + 0.1 * math.dist(hero.middle_m, camera_m)) / presence


def _share_left(distance_m: float, from_m: float, limit_m: float) -> float:
    if distance_m >= limit_m or distance_m <= from_m:
        return float(distance_m <= from_m)
    return (limit_m - distance_m) / (limit_m - from_m)


def _shares_left(
    held: Sequence[Hero], next_in_rank: Sequence[Hero], camera_m: Vector
) -> list[float]:
    """Return the fades of `held`, which reach 0 as the next hero in rank becomes as near."""
    if not next_in_rank:
        return [1.0] * len(held)
    limit_m = min(_lod_distance_m(hero, camera_m) for hero in next_in_rank)
    distances_m = [_lod_distance_m(hero, camera_m) for hero in held]
    from_m = max(_FADES_FROM * limit_m, sorted(distances_m)[-1 - _MOST_FADING])
    return [_share_left(distance_m, from_m, limit_m) for distance_m in distances_m]


def _faded(heroes: Sequence[Hero], shares: Sequence[float]) -> list[Hero]:
    return [
        replace(hero, strength=hero.strength * share, anvil=hero.anvil * share)
        if share < 1.0
        else hero
        for hero, share in zip(heroes, shares, strict=True)
        if share > 0.0
    ]


def _share_in_sight(hero: Hero, camera_m: Vector) -> float:
    """Return a tile storm's fade with distance. Beyond sight, the index may not list it."""
    if not isinstance(hero.source, IndexedStorm):
        return 1.0
    return _share_left(math.dist(hero.middle_m, camera_m), _FADES_FROM * SIGHT_M, SIGHT_M)


def drawn_clouds(clouds: Clouds, camera_m: Vector) -> Clouds:
    """Return the clouds with the heroes that are drawn, nearest first. The last ones fade."""
    if not clouds.heroes:
        return clouds
    ranked = _faded(clouds.heroes, [_share_in_sight(hero, camera_m) for hero in clouds.heroes])
    ranked.sort(key=lambda hero: _lod_distance_m(hero, camera_m))
    most = NEAR_HEROES + DISTANT_HEROES
    drawn = _faded(ranked[:most], _shares_left(ranked[:most], ranked[most:], camera_m))
    return replace(clouds, heroes=tuple(drawn))


def shadow_shares(drawn: Sequence[Hero], camera_m: Vector) -> list[float]:
    """Return the near heroes' shadow strengths, which fade as a distant hero becomes as near."""
    return _shares_left(drawn[:NEAR_HEROES], drawn[NEAR_HEROES:], camera_m)
