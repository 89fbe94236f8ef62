"""Blending from one live station to another, as a game follows a route."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from acron.core.intervals import MOST_CLOCK_S
from acron.core.settings import Number
from acron.regional.metar.bulletin import DatedReport
from acron.regional.metar.fetch import TIMEOUT_S, default_url
from acron.regional.metar.report import STATION
from acron.regional.metar.settings import REFRESH_S, MetarSettings
from acron.scenario.schema import Scenario
from acron.scenario.terrain import TerrainSettings
from acron.site import Settings

_SERVICE_KEYS = {"url", "timeout_s", "refresh_s"}
_KEPT_TABLES = ("sounding", "effect_volumes", "convection", "lift", "clouds", "sky", "camera")
_KEPT_SITE_KEYS = {"latitude_deg", "longitude_deg", "seed", "roughness_m"}


@dataclass(frozen=True)
class NextStation:
    """One that the world will blend to when its first report comes."""

    code: Annotated[str, Field(pattern=f"^{STATION}$")]
    over_s: Annotated[Number, Field(ge=0, le=MOST_CLOCK_S)]


def service_of(target: Scenario, home: Scenario) -> tuple[str, float, float]:
    """The address, the time limit and the seconds between fetches."""
    metar = target.metar or home.metar
    if metar:
        return metar.url, metar.timeout_s, metar.refresh_s
    return default_url(), TIMEOUT_S, REFRESH_S


def station_scenario(dated: DatedReport, target: Scenario, home: Scenario) -> Scenario:
    """The target with a station's report as its weather, at the elevation of the world's site."""
    metar = target.metar or home.metar
    service = metar.model_dump(include=_SERVICE_KEYS, exclude_unset=True) if metar else {}
    keys: dict[str, Any] = {name: getattr(target, name) for name in _KEPT_TABLES}
    return Scenario(
        name=dated.report.station,
        metar=MetarSettings(source=f"{dated.time:%Y-%m-%d}\n{dated.report.metar}", **service),
        site=Settings(**target.site.model_dump(include=_KEPT_SITE_KEYS)),
        terrain=TerrainSettings(kind="flat", elevation_m=home.terrain.land.site_elevation_m),
        wind=None if target.wind and target.wind.is_given else target.wind,
        **keys,
    )
