"""The effects on someone who stands at the site, as a forecast's columns."""

from collections.abc import Sequence

from acron.core.errors import InputError
from acron.core.settings import suggestion
from acron.forecast.run import Extra
from acron.world import World

STANDING_M = 2.0


def effect_columns(names: Sequence[str] | None = None) -> Extra:
    """Return an `Extra` that gives these keys of `effects.report`, or all of them."""

    def columns(world: World) -> dict[str, float | str]:
        # A list of one point, so that what does not apply still has its key.
        found = world.effects(world.sample([(0, 0, world.terrain.site_elevation_m + STANDING_M)]))
        for name in names or ():
            if name not in found:
                raise InputError(f"there is no effect named {name!r}; {suggestion(name, found)}")
        return {name: found[name].item() for name in names or found}

    return columns
