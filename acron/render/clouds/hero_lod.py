"""Which heroes are drawn, and how. Each fades before its rank changes, so that none pops."""

import math
from collections.abc import Sequence
from dataclasses import replace

from acron.atmosphere import Clouds, Hero
from acron.core.conditions import Vector
from acron.render.gpu.uniforms import declared_floats
from acron.world.storm_index import SIGHT_M, IndexedStorm

NEAR_HEROES = declared_floats("u_hero_growths")
"""These have all their voxels, and cast shadows."""

DISTANT_FLOATS = 20
DISTANT_HEROES = declared_floats("u_distant") // DISTANT_FLOATS
_FADES_FROM = 0.9  # of the distance at which it is gone
_MOST_FADING = 2  # or a whole cluster would, seen from afar
_PLAIN_STRENGTH = 0.25  # from which a hero claims its full rank


def _remoteness_m(hero: Hero, camera_m: Vector) -> float:
    """Mostly the distance to its box. One that is only forming counts as far, and ousts none."""
    sides = zip(camera_m, hero.origin_m, hero.size_m, strict=True)
    gap_m = math.hypot(*(max(low - at, at - low - side, 0.0) for at, low, side in sides))
    presence = min(max(hero.strength, hero.anvil, 1e-6) / _PLAIN_STRENGTH, 1.0)
    return (gap_m + 0.1 * math.dist(hero.middle_m, camera_m)) / presence


def _share_left(distance_m: float, from_m: float, limit_m: float) -> float:
    if distance_m >= limit_m or distance_m <= from_m:
        return float(distance_m <= from_m)
    return (limit_m - distance_m) / (limit_m - from_m)


def _shares_left(held: Sequence[Hero], rivals: Sequence[Hero], camera_m: Vector) -> list[float]:
    """Of their places, which fall to nothing as the nearest rival draws level."""
    if not rivals:
        return [1.0] * len(held)
    limit_m = min(_remoteness_m(hero, camera_m) for hero in rivals)
    distances_m = [_remoteness_m(hero, camera_m) for hero in held]
    from_m = max(_FADES_FROM * limit_m, sorted(distances_m)[-1 - _MOST_FADING])
    return [_share_left(distance_m, from_m, limit_m) for distance_m in distances_m]


def _dwindled(heroes: Sequence[Hero], shares: Sequence[float]) -> list[Hero]:
    return [
        replace(hero, strength=hero.strength * share, anvil=hero.anvil * share)
        if share < 1.0
        else hero
        for hero, share in zip(heroes, shares, strict=True)
        if share > 0.0
    ]


def _share_in_sight(hero: Hero, camera_m: Vector) -> float:
    """Beyond sight, a tile's storms are known or not according to where the camera is."""
    if not isinstance(hero.source, IndexedStorm):
        return 1.0
    return _share_left(math.dist(hero.middle_m, camera_m), _FADES_FROM * SIGHT_M, SIGHT_M)


def drawn_clouds(clouds: Clouds, camera_m: Vector) -> Clouds:
    """With the nearest heroes first. The last dwindle toward the first that is left out."""
    if not clouds.heroes:
        return clouds
    ranked = _dwindled(clouds.heroes, [_share_in_sight(hero, camera_m) for hero in clouds.heroes])
    ranked.sort(key=lambda hero: _remoteness_m(hero, camera_m))
    most = NEAR_HEROES + DISTANT_HEROES
    drawn = _dwindled(ranked[:most], _shares_left(ranked[:most], ranked[most:], camera_m))
    return replace(clouds, heroes=tuple(drawn))


def shadow_shares(drawn: Sequence[Hero], camera_m: Vector) -> list[float]:
    """Of the near ones. A shadow fades as a distant hero draws level."""
    return _shares_left(drawn[:NEAR_HEROES], drawn[NEAR_HEROES:], camera_m)
