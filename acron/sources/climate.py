"""The source that plays a climate file's days."""

import datetime
from dataclasses import replace
from pathlib import Path

from acron.climate import Climate, bundled_climates, fit_place, load_climate
from acron.climate.forcing import ClimateSeries, old_snow_mm, past_air_c
from acron.regional.cloud_layers.settings import DECK_KEYS
from acron.site import Settings, Surroundings
from acron.site.forcing_series import Days, ForcingSeries
from acron.sources.base import SiteSetup, SourceContext, SourceFile, WeatherSource

_HISTORY_DAYS = 5  # for soil water and puddles


def _bundled_name(climate: Climate, seed: int) -> str | None:
    is_named = climate.name.lower() in bundled_climates()
    return climate.name if is_named and climate == load_climate(climate.name, seed) else None


def _beside(folder: Path, text: str) -> object:
    return text if text.lower() in bundled_climates() else folder / text


class ClimateSource(WeatherSource[Climate]):
    """The source for a scenario's `climate` key."""

    key, title = "climate", "a climate"
    file = SourceFile[Climate](
        key="climate",
        suffix=".dat",
        content=lambda climate: climate.content,
        value=Climate,
        name=_bundled_name,
        beside=_beside,
    )
    supplies = ("latitude_deg", "longitude_deg")
    ignored_sky_keys = DECK_KEYS

    def __init__(self, given: Climate, context: SourceContext) -> None:
        super().__init__(given, context)
        self._series = ClimateSeries(given, context.scenario_site.seed)

    @classmethod
    def site_setup(cls, given: Climate, site: Settings) -> SiteSetup:
        place = fit_place(given, site.utc_offset_h)._asdict()
        keys = place | site.model_dump(exclude_unset=True) | {"rain": False}
        return SiteSetup(Settings.model_validate(keys))

    @classmethod
    def display_name(cls, given: Climate) -> str:
        return given.name

    def series(self, days: Days) -> ForcingSeries:
        return self._series(days)

    def with_history(self, surroundings: Surroundings) -> Surroundings:
        first_day = self.context.scenario_site.date - datetime.timedelta(_HISTORY_DAYS)
        return replace(
            surroundings,
            history_days=_HISTORY_DAYS,
            old_snow_mm=old_snow_mm(self.given, first_day),
            past_air_c=tuple(past_air_c(self.given, first_day).tolist()),
        )
