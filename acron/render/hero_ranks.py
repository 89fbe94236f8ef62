"""Which heroes are drawn, and how. Each fades before its rank changes, so that none pops."""

import math
from collections.abc import Sequence
from dataclasses import replace

from acron.atmosphere import Clouds, Hero
from acron.core.conditions import Vector
from acron.core.curves import clamp
from acron.render.uniforms import declared_floats
from acron.world.roaming import SIGHT_M, RoamingStorm

NEAR_HEROES = declared_floats("u_hero_growths")
"""These have all their voxels, and cast shadows."""

DISTANT_FLOATS = 20
DISTANT_HEROES = declared_floats("u_distant") // DISTANT_FLOATS
_HANDOVER_SHARE = 0.1  # of the distance


def _distance_m(hero: Hero, camera_m: Vector) -> float:
    return math.dist(hero.middle_m, camera_m)


def _share_left(distance_m: float, limit_m: float) -> float:
    return float(clamp((1.0 - distance_m / max(limit_m, 1.0)) / _HANDOVER_SHARE, 0.0, 1.0))


def drawn_clouds(clouds: Clouds, camera_m: Vector) -> Clouds:
    """With the nearest heroes first. They dwindle toward the first that is left out."""
    ranked = sorted(clouds.heroes, key=lambda hero: _distance_m(hero, camera_m))
    most = NEAR_HEROES + DISTANT_HEROES
    limit_m = _distance_m(ranked[most], camera_m) if ranked[most:] else math.inf
    drawn = []
    for hero in ranked[:most]:
        # Beyond sight, a tile's storms are known or not according to where the camera is.
        roams = isinstance(hero.source, RoamingStorm)
        kept = _share_left(_distance_m(hero, camera_m), min(limit_m, SIGHT_M) if roams else limit_m)
        if kept == 1.0:
            drawn.append(hero)
        elif kept > 0.0:
            drawn.append(replace(hero, strength=hero.strength * kept, anvil=hero.anvil * kept))
    return replace(clouds, heroes=tuple(drawn)) if clouds.heroes else clouds


def shadow_shares(near: Sequence[Hero], distant: Sequence[Hero], camera_m: Vector) -> list[float]:
    """A near hero's shadow fades as a distant one draws level with it."""
    limit_m = min((_distance_m(hero, camera_m) for hero in distant), default=math.inf)
    return [_share_left(_distance_m(hero, camera_m), limit_m) for hero in near]
