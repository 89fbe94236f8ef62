"""The default source: the day that `[site]` plans. Planned and listed storms are here too."""

from collections.abc import Sequence

from acron.core.conditions import Vector
from acron.physics import direction
from acron.site import Settings
from acron.site.forcing_series import Days, ForcingSeries
from acron.site.plan import planned_cell, planned_series
from acron.sources.base import SourceContext, WeatherSource
from acron.sources.tile_field import TileField
from acron.storms.settings import CellSettings, StormSettings
from acron.storms.storm import Storm, hail_share, heading_of, listed_storm

_SHOWN_AT_M = 22_000.0


class PlanSource(WeatherSource[None]):
    """The source for a scenario that names no other."""

    key, title = "plan", "a plan"
    takes_stations = True

    def __init__(self, given: None, context: SourceContext) -> None:
        super().__init__(given, context)
        if context.station_table:
            self.field = TileField(None, context.station_table)

    def series(self, days: Days) -> ForcingSeries:
        return plan_of(self.context, days)


def plan_of(context: SourceContext, days: Days) -> ForcingSeries:
    """Return the `[site]` table's days. A source with a field may start from these."""
    site, cover = context.site, context.layers.cover
    return planned_series(site, site.clouds.cover if cover is None else cover, days)


def planned_storms(
    site: Settings, storm: StormSettings, cells: Sequence[CellSettings]
) -> list[Storm]:
    """Return the storm that brings the planned rain, if that needs one, and then those listed."""
    storms = [
        listed_storm(cell, site.seed, site.start_hour_local, number)
        for number, cell in enumerate(cells)
    ]
    if not site.rain_is_cell:
        return storms
    speed_mps, radius_m = storm.speed_and_radius(site.rain_window_s)
    cell = planned_cell(site, heading_of(storm), speed_mps, radius_m, hail_share(storm))
    return [Storm(cell=cell, cloud=storm, seed=site.seed), *storms]


def cell_in_view(camera_m: Vector, bearing_deg: float) -> CellSettings:
    """Return a cell ahead of the camera, for a sky that asks for cumulonimbus by name alone."""
    east, north, _ = map(float, direction(0.0, bearing_deg))
    ahead_m = camera_m[0] + _SHOWN_AT_M * east, camera_m[1] + _SHOWN_AT_M * north
    return CellSettings(life_h=6.0).model_copy(update={"position_m": ahead_m})
