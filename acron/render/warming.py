"""Does a world's slow first work ahead of `attach`, and hands the result over."""

from acron.atmosphere.noise import sheet_noise
from acron.core.conditions import Vector
from acron.render.feed import Feed
from acron.world import World

_warmed: dict[World, Feed] = {}


def warm_up(world: World) -> None:
    """Compile the kernels and build the tables that `attach` needs. Any thread may call this."""
    sheet_noise()
    feed = Feed(world, world.scenario.camera.position_m)
    _warmed.clear()  # One is enough, and a world that is never shown must not stay for good.
    _warmed[world] = feed


def feed_for(world: World, camera_m: Vector) -> Feed:
    feed = _warmed.pop(world, None)
    if feed is None:
        return Feed(world, camera_m)
    feed.update_moment(camera_m)
    feed.update_volumes()
    return feed
