"""The clouds in a station's reports: its layers, and stationary storm cells near it."""

from dataclasses import replace

from acron import physics
from acron.atmosphere import Sheet
from acron.core.interpolation import mix
from acron.core.units import DAY_S
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.cloud_layers.settings import LOW_DECKS
from acron.regional.metar.cloud_types import ReportedCloud
from acron.regional.metar.observation import ConvectiveCloud, Observation
from acron.site.forcing import QUARTER_S
from acron.storms.cell import SHAFT_RADII, Cell
from acron.storms.settings import CloudSettings
from acron.storms.storm import Storm

_CREEP_MPS = 1e-5  # a shaft's rain is summed by the distance that it moves
_LONGEST_S = 366 * DAY_S  # in which it creeps 300 m
_DECAY_S = 1500.0  # its rain ends within a quarter of an hour
_CUMULONIMBUS_RADIUS_M, _CONGESTUS_RADIUS_M = 4500.0, 2500.0
_CONGESTUS_DEPTH_M = 4500.0
_HAIL = 0.6


def reported_layers(
    plan: LayerPlan, last: Observation, coming: Observation, share: float
) -> LayerPlan:
    """Return the cloud layers interpolated between two observations."""
    lows = last.sky.low, coming.sky.low
    before, after = (LOW_DECKS[low.genus] for low in lows)
    ground_m = plan.site_elevation_m
    middle, middle_shown = _sheet(plan.middle, last.sky.middle, coming.sky.middle, share, ground_m)
    high, high_shown = _sheet(plan.high, last.sky.high, coming.sky.high, share, ground_m)
    return replace(
        plan,
        base_m=ground_m + mix(lows[0].base_m, lows[1].base_m, share),
        depth_m=mix(before.depth_m, after.depth_m, share),
        stratiform=mix(before.stratiform, after.stratiform, share),
        rain_deck_cover=mix(last.rain_deck_cover, coming.rain_deck_cover, share),
        middle=middle,
        high=high,
        shown=(middle_shown, high_shown),
    )


def _sheet(
    usual: Sheet,
    last: ReportedCloud | None,
    coming: ReportedCloud | None,
    share: float,
    ground_m: float,
) -> tuple[Sheet, float]:
    """Return a sheet and its opacity. One of another genus or height fades out before the next."""
    before, after = (
        cloud.sheet(ground_m) if cloud else replace(usual, cover=0.0) for cloud in (last, coming)
    )
    if last and coming and (last.genus, last.base_m) == (coming.genus, coming.base_m):
        return replace(before, cover=mix(before.cover, after.cover, share)), 1.0
    sheet = before if share < 0.5 else after
    shown = abs(2.0 * share - 1.0) if last or coming else 1.0
    return replace(sheet, cover=shown * sheet.cover), shown


def stationary_storm(
    seed: int,
    tower: ConvectiveCloud,
    from_s: float,
    to_s: float,
    station_m: tuple[float, float],
    bearing_deg: float,
) -> Storm:
    """Return a reported storm. Reports give no direction, so a distant one takes `bearing_deg`."""
    east, north, _ = map(float, physics.direction(0.0, bearing_deg))
    cloud = CloudSettings(flashes_per_min=None if tower.thunder else 0.0)
    radius_m = _CUMULONIMBUS_RADIUS_M
    if not tower.is_cumulonimbus:
        cloud = cloud.model_copy(update={"depth_m": _CONGESTUS_DEPTH_M, "anvil": 0.0})
        radius_m = _CONGESTUS_RADIUS_M
    to_s = min(to_s, from_s + _LONGEST_S)
    overhead = tower.distance_m == 0.0
    cell = Cell(
        x_m=station_m[0] + tower.distance_m * east,
        y_m=station_m[1] + tower.distance_m * north,
        placed_s=from_s,
        heading_east=east,
        heading_north=north,
        speed_mps=_CREEP_MPS,
        born_s=from_s - QUARTER_S,
        grown_s=from_s,
        fading_s=to_s,
        gone_s=to_s + _DECAY_S,
        radius_m=radius_m,
        half_length_m=SHAFT_RADII * radius_m,
        rain_mm_h=tower.rain_mm_h / float(physics.rain_plan_intensity(0.5)),  # so, at its centre
        offsets_evaporation=float(overhead),
        hail=_HAIL * tower.hail,
        cold_pool=float(not overhead),  # the reported air and wind are already those under it
    )
    return Storm(cell=cell, cloud=cloud, seed=seed)
