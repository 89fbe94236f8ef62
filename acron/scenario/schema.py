"""A scenario: everything that decides a world's weather and its opening view."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    InstanceOf,
    ValidationInfo,
    field_validator,
    model_validator,
)

from acron.climate import Climate, load_climate
from acron.core.errors import InputError
from acron.core.settings import (
    Bearing,
    Coordinate,
    Number,
    SettingsError,
    SettingsModel,
    Whole,
    split_list,
)
from acron.regional.airmass.settings import AirmassSettings
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.cloud_layers.settings import SkySettings
from acron.regional.convection.settings import ConvectionSettings
from acron.regional.effect_volumes.settings import MOST_VOLUMES, EffectVolume
from acron.regional.metar.bulletin import DatedReport
from acron.regional.metar.settings import MetarSettings
from acron.regional.placed_clouds.settings import MOST_PLACEMENTS, Placement
from acron.regional.stations import MOST_STATIONS, Station
from acron.regional.wind.settings import LiftSettings, WindSettings
from acron.scenario.terrain import TerrainSettings
from acron.site import Settings
from acron.sources.airmass import AirmassSource
from acron.sources.base import SourceContext, WeatherSource
from acron.sources.climate import ClimateSource
from acron.sources.hourly.source import HourlySource
from acron.sources.hourly.weather_file import WeatherFile, read_weather_file
from acron.sources.metar.source import MetarSource
from acron.sources.plan import PlanSource
from acron.storms.cell import SHAFT_RADII
from acron.storms.settings import (
    MAX_BODY_RADIUS_M,
    MOST_CELLS,
    CellSettings,
    StormSettings,
)
from acron.terrain import Terrain
from acron.upper_air import Sounding, read_sounding

FORMAT_VERSION = 1
SOURCES: tuple[type[WeatherSource[Any]], ...] = (
    MetarSource,
    HourlySource,
    ClimateSource,
    AirmassSource,
)
"""The sources that a key of a scenario can name. With none of them, the weather is planned."""
# What a world keeps of its first scenario, whichever it blends to.
_WORLD_KEYS = {
    *("year", "month", "day", "utc_offset_h", "latitude_deg", "longitude_deg"),
    *("roughness_m", "seed"),
}
_OVER_MAP_M = 300.0
_OBSERVER_M = (-16.0, -52.0, 3.0)  # where an observer stands, from the site

_Point = Annotated[tuple[Coordinate, Coordinate, Coordinate], BeforeValidator(split_list)]


class CameraSettings(SettingsModel):
    """The `[camera]` table: the opening view."""

    position_m: _Point = (60.0, -140.0, 230.0)
    bearing_deg: Bearing = 335.0
    pitch_deg: Number = Field(default=10.0, ge=-90, le=90)
    fov_deg: Number = Field(default=50.0, ge=1, le=150)  # vertical


class Scenario(SettingsModel):
    """A validated scenario. Every key is optional, and docs/scenarios.md lists them."""

    version: Whole = FORMAT_VERSION
    name: str = Field(default="default", min_length=1, max_length=255)
    site: Settings = Settings()
    climate: InstanceOf[Climate] | None = None  # given as a name or a path too; None: the plan
    metar: MetarSettings | None = None  # given as its source alone too
    weather: InstanceOf[WeatherFile] | None = None  # hourly records; given as a path too
    sounding: InstanceOf[Sounding] | None = None  # given as a path too; None: the usual upper air
    airmass: AirmassSettings | None = None
    stations: tuple[Station, ...] = Field(default=(), max_length=MOST_STATIONS)
    wind: WindSettings | None = None
    effect_volumes: tuple[EffectVolume, ...] = Field(default=(), max_length=MOST_VOLUMES)
    convection: ConvectionSettings | None = None
    lift: LiftSettings = LiftSettings()
    clouds: tuple[Placement, ...] = Field(default=(), max_length=MOST_PLACEMENTS)
    terrain: TerrainSettings = TerrainSettings()
    storm: StormSettings = StormSettings()
    cells: tuple[CellSettings, ...] = ()
    sky: SkySettings = SkySettings()
    camera: CameraSettings = CameraSettings()

    @property
    def chosen_source(self) -> tuple[type[WeatherSource[Any]], object]:
        """The kind of source that gives the weather, and the value of its key."""
        return next(iter(self._given_sources), (PlanSource, None))

    @property
    def wind_sounding(self) -> Sounding | None:
        """The sounding, unless a `[wind]` table takes the place of its wind."""
        return None if self.wind else self.sounding

    def open_source(
        self,
        initial: "Scenario",
        land: Terrain,
        delay_s: float = 0.0,
        live_reports: Sequence[tuple[DatedReport, float]] = (),
    ) -> WeatherSource[Any]:
        """Return the source of its weather, for a world whose first scenario is `initial`."""
        own_m, site_m = float(self.terrain.land.site_elevation_m), float(land.site_elevation_m)
        own = LayerPlan.of(self.sky, self.site, self.wind_sounding, own_m)
        layers = replace(
            own,
            site_elevation_m=site_m,
            base_m=None if own.base_m is None else own.base_m + (site_m - own_m),
            # Streets at another bearing would be another pattern of cloud.
            streets_deg=LayerPlan.of(
                initial.sky, initial.site, initial.wind_sounding, site_m
            ).streets_deg,
        )
        context = SourceContext(
            scenario_site=self.site,
            scenario_elevation_m=own_m,
            site=self.site.model_copy(update=initial.site.model_dump(include=_WORLD_KEYS)),
            land=land,
            layers=layers,
            middle_height_m=self.sky.middle_height_m,
            wind=self.wind,
            wind_sounding=self.wind_sounding,
            stations=self.stations,
            view_bearing_deg=self.camera.bearing_deg,
            delay_s=delay_s,
            live_reports=live_reports,
        )
        kind, given = self.chosen_source
        return kind(given, context)

    @property
    def _given_sources(self) -> list[tuple[type[WeatherSource[Any]], object]]:
        return [(kind, given) for kind in SOURCES if (given := getattr(self, kind.key)) is not None]

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this acron reads scenarios of version {FORMAT_VERSION}")
        return version

    @field_validator("cells")
    @classmethod
    def _check_count(cls, cells: tuple[CellSettings, ...]) -> tuple[CellSettings, ...]:
        if len(cells) > MOST_CELLS:
            raise ValueError(f"should list at most {MOST_CELLS} cells, not {len(cells)}")
        return cells

    @field_validator("climate", mode="before")
    @classmethod
    def _load_climate(cls, climate: object, checked: ValidationInfo) -> Climate | None:
        if isinstance(climate, str | os.PathLike):
            climate = load_climate(climate, checked.data.get("site", Settings()).seed)
        if climate is None:
            return None
        if not isinstance(climate, Climate):
            raise ValueError("should be a bundled climate's name, or a .dat or .ini file")
        climate.check()
        return climate

    @field_validator("weather", mode="before")
    @classmethod
    def _read_weather(cls, weather: object) -> WeatherFile | None:
        if isinstance(weather, str | os.PathLike):
            return read_weather_file(weather)
        if not isinstance(weather, WeatherFile | None):
            raise ValueError("should be the name of an EPW, TMY3 or Open-Meteo file")
        return weather

    @field_validator("sounding", mode="before")
    @classmethod
    def _read_sounding(cls, sounding: object) -> Sounding | None:
        if isinstance(sounding, str | os.PathLike):
            return read_sounding(sounding)
        if not isinstance(sounding, Sounding | None):
            raise ValueError("should be the name of a file")
        return sounding

    @field_validator("metar", mode="before")
    @classmethod
    def _name_source(cls, metar: object) -> object:
        return {"source": os.fspath(metar)} if isinstance(metar, str | os.PathLike) else metar

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        keys = [kind.key for kind, _ in self._given_sources]
        if self.airmass and self.airmass.mode == "metar":  # which only says that reports rule
            if not self.metar:
                raise SettingsError(("airmass.mode", "needs reports: set metar, or give --metar"))
            keys.remove("airmass")
        kind, _ = self.chosen_source
        if self.stations and not kind.takes_stations:
            keys.append("stations")
        if keys[1:]:
            raise SettingsError((keys[1], f"a scenario takes this or {kind.title}, not both"))
        if kind.is_observed and self.wind and self.wind.is_given:
            why = f"{kind.title} give the wind; leave out speeds and levels"
            raise SettingsError(("wind", why))
        return self

    @model_validator(mode="after")
    def _apply_source_defaults(self) -> Self:
        """Fill in what is not set from the source and the maps, and drop what the source ignores.

        The place of measured weather comes before a map's, and a map's before any other.
        """
        kind, given = self.chosen_source
        site, terrain = self.site, self.terrain
        if not kind.is_observed:
            site, terrain = terrain.placed(site)
        try:
            site, elevation_m = kind.site_setup(given, site)
        except SettingsError as error:
            raise SettingsError(*((f"site.{key}", why) for key, why in error.problems)) from None
        except InputError as error:
            raise SettingsError((kind.key, str(error))) from None
        if kind.is_observed:
            site, terrain = terrain.placed(site)
        if elevation_m is not None and terrain.elevation_m is None and terrain.height_map is None:
            keys = terrain.model_dump(exclude_unset=True) | {"elevation_m": elevation_m}
            terrain = TerrainSettings.model_validate(keys)
        sky = self.sky.model_dump(exclude_unset=True, exclude=set(kind.ignored_sky_keys))
        tables = {
            "site": site,
            "terrain": terrain,
            "sky": SkySettings.model_validate(sky),
            "camera": _opening_view(self.camera, terrain.land, kind.is_observed),
        }
        for key, table in tables.items():
            object.__setattr__(self, key, table)
        return self

    @model_validator(mode="after")
    def _check_shaft_fits(self) -> Self:
        if self.site.rain_is_cell and self.storm.speed_mps:
            shaft_m = self.storm.speed_mps * self.site.rain_window_s
            room_m = 2.0 * SHAFT_RADII * (self.storm.body_radius_m or MAX_BODY_RADIUS_M)
            if shaft_m > room_m:
                why = (
                    f"makes a rain shaft {shaft_m / 1000:.1f} km long under a cell with room for "
                    f"{room_m / 1000:.1f} km; use under {room_m / self.site.rain_window_s:.1f}, "
                    "leave it out, or shorten the rain window"
                )
                raise SettingsError(("storm.speed_mps", why))
        return self


def _opening_view(camera: CameraSettings, land: Terrain, is_observed: bool) -> CameraSettings:
    """Return the camera with a default that suits: an observer's, or one clear of a map's hills."""
    given = camera.model_dump(exclude_unset=True)
    if is_observed:
        x_m, y_m, z_m = _OBSERVER_M
        view = {"position_m": (x_m, y_m, z_m + land.site_elevation_m), "bearing_deg": 20.0}
        return CameraSettings.model_validate(view | given)
    if land.chart and "position_m" not in given:
        x_m, y_m, _ = camera.position_m
        given["position_m"] = x_m, y_m, float(land.height_m(x_m, y_m)) + _OVER_MAP_M
    return CameraSettings.model_validate(given)


def displaced_by(kind: type[WeatherSource[Any]]) -> tuple[str, ...]:
    """Return the keys of a scenario that go when a source is put in the place of its own."""
    others = (other.key for other in SOURCES if other is not kind)
    return *others, "stations", *kind.displaces
