"""A scenario: everything that decides a world's weather and its opening view."""

import os
from functools import cached_property
from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    Field,
    InstanceOf,
    ValidationInfo,
    field_validator,
    model_validator,
)

from acron.climate import Climate, fit_place, load_climate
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
from acron.core.units import HOUR_S
from acron.regional.airmass.settings import AirmassSettings
from acron.regional.cloud_layers.settings import SkySettings
from acron.regional.convection.settings import ConvectionSettings
from acron.regional.effect_volumes.volume import MOST_VOLUMES, EffectVolume
from acron.regional.metar.settings import MetarSettings
from acron.regional.metar.timeline import Timeline
from acron.regional.placed_clouds.settings import MOST_PLACEMENTS, Placement
from acron.regional.position import PositionSettings
from acron.regional.stations import MOST_STATIONS, Station
from acron.regional.wind.field import LiftSettings, WindSettings
from acron.scenario.terrain import TerrainSettings
from acron.site import Settings
from acron.storms.cell import SHAFT_RADII
from acron.storms.settings import (
    _MAX_RADIUS_M,
    MOST_CELLS,
    CellSettings,
    StormSettings,
)
from acron.upper_air import Sounding, read_sounding

FORMAT_VERSION = 1
_DECK_KEYS = ("genus", "cover", "base_m", "depth_m", "middle_genus", "middle_cover")
_TILE_KEYS = (*_DECK_KEYS, "high_cover")
_OVER_MAP_M = 300.0
_YARD_M = (-16.0, -52.0, 3.0)  # where an observer stands, from the site


class CameraSettings(SettingsModel):
    position_m: Annotated[
        tuple[Coordinate, Coordinate, Coordinate], BeforeValidator(split_list)
    ] = (
        60.0,
        -140.0,
        230.0,
    )
    bearing_deg: Bearing = 335.0
    pitch_deg: Number = Field(default=10.0, ge=-90, le=90)
    fov_deg: Number = Field(default=50.0, ge=1, le=150)  # vertical


class Scenario(SettingsModel):
    """Every key is optional. docs/scenarios.md lists them."""

    version: Whole = FORMAT_VERSION
    name: str = Field(default="default", min_length=1, max_length=255)
    site: Settings = Settings()
    climate: InstanceOf[Climate] | None = None  # given as a name or a path too; None: the plan
    metar: MetarSettings | None = None  # given as its source alone too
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
    def rain_window_s(self) -> float:
        return (self.site.rain_end_h - self.site.rain_start_h) * HOUR_S

    @property
    def has_tiles(self) -> bool:
        return self.airmass is not None and self.airmass.mode != "metar"

    @property
    def wind_sounding(self) -> Sounding | None:
        """The sounding, unless a `[wind]` table takes the place of its wind."""
        return None if self.wind else self.sounding

    @cached_property
    def timeline(self) -> Timeline | None:
        """The weather of the METAR reports that were there when it was loaded."""
        if not self.metar:
            return None
        return Timeline.of(self.metar.reports.dated, self.site, self.terrain.land.site_elevation_m)

    @cached_property
    def neighbours(self) -> tuple[tuple[tuple[float, float], Timeline], ...]:
        """The place and the weather of each other station that is blended in.

        Each stands as far above the site as it does above the site's own station.
        """
        site, own = self.site, self.metar.airport if self.metar else None
        lift_m = self.terrain.land.site_elevation_m - own.elevation_m if own else 0.0
        return tuple(
            (
                PositionSettings(
                    latitude_deg=port.latitude_deg, longitude_deg=port.longitude_deg
                ).place_m(site),
                Timeline.of(dated, site, port.elevation_m + lift_m),
            )
            for port, dated in (self.metar.neighbours if self.metar else ())
        )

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
    def _take_the_maps_place(self) -> Self:
        if not self.metar:  # whose station comes first
            site, terrain = self.terrain.placed(self.site)
            object.__setattr__(self, "site", site)
            object.__setattr__(self, "terrain", terrain)
        return self

    @model_validator(mode="after")
    def _look_over_the_map(self) -> Self:
        """The usual view is of the farm, and might lie inside a user's hill."""
        land = self.terrain.land
        if land.chart and "position_m" not in self.camera.model_fields_set and not self.metar:
            x_m, y_m, _ = self.camera.position_m
            view = {"position_m": (x_m, y_m, float(land.height_m(x_m, y_m)) + _OVER_MAP_M)}
            camera = CameraSettings.model_validate(
                self.camera.model_dump(exclude_unset=True) | view
            )
            object.__setattr__(self, "camera", camera)
        return self

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        mode = self.airmass.mode if self.airmass else None
        if mode == "metar" and not self.metar:
            raise SettingsError(("airmass.mode", "needs reports: set metar, or give --metar"))
        other = "METAR reports" if self.metar else "a climate" if self.climate else None
        for key, given in (("airmass", mode not in (None, "metar")), ("stations", self.stations)):
            if other and given:
                raise SettingsError((key, f"a scenario takes this or {other}, not both"))
        if self.metar and self.wind and self.wind.is_given:
            raise SettingsError(("wind", "the reports give the wind; leave out speeds and levels"))
        if self.airmass and not self.metar:
            object.__setattr__(self, "sky", self.sky.model_copy(update=dict.fromkeys(_TILE_KEYS)))
        return self

    @model_validator(mode="after")
    def _give_way_to_metar(self) -> Self:
        """Take the station's place, time and elevation, and a view from the yard, unless set."""
        if not self.metar:
            return self
        if self.climate:
            raise SettingsError(("metar", "a scenario takes METAR reports or a climate, not both"))
        try:
            site = self.metar.placed(self.site)
        except SettingsError as error:
            raise SettingsError(*((f"site.{key}", why) for key, why in error.problems)) from None
        except InputError as error:
            raise SettingsError(("metar", str(error))) from None
        (site, terrain), airport = self.terrain.placed(site), self.metar.airport
        if airport and terrain.elevation_m is None and terrain.height_map is None:
            given = terrain.model_dump(exclude_unset=True)
            terrain = TerrainSettings.model_validate(given | {"elevation_m": airport.elevation_m})
        x_m, y_m, z_m = _YARD_M
        view = {"position_m": (x_m, y_m, z_m + terrain.land.site_elevation_m), "bearing_deg": 20.0}
        camera = CameraSettings.model_validate(view | self.camera.model_dump(exclude_unset=True))
        sky = SkySettings(lightning=self.sky.lightning)
        for key, value in {"site": site, "terrain": terrain, "camera": camera, "sky": sky}.items():
            object.__setattr__(self, key, value)
        return self

    @model_validator(mode="after")
    def _give_way_to_climate(self) -> Self:
        """Drop the plan's rain and decks, and take the climate's place where none is given."""
        if self.climate:
            place = fit_place(self.climate, self.site.utc_offset_h)
            site = place._asdict() | self.site.model_dump(exclude_unset=True) | {"rain": False}
            object.__setattr__(self, "site", Settings.model_validate(site))
            object.__setattr__(self, "sky", self.sky.model_copy(update=dict.fromkeys(_DECK_KEYS)))
        return self

    @model_validator(mode="after")
    def _check_shaft_fits(self) -> Self:
        if self.site.rain_is_cell and self.storm.speed_mps:
            shaft_m = self.storm.speed_mps * self.rain_window_s
            room_m = 2.0 * SHAFT_RADII * (self.storm.body_radius_m or _MAX_RADIUS_M)
            if shaft_m > room_m:
                why = (
                    f"makes a rain shaft {shaft_m / 1000:.1f} km long under a cell with room for "
                    f"{room_m / 1000:.1f} km; use under {room_m / self.rain_window_s:.1f}, "
                    "leave it out, or shorten the rain window"
                )
                raise SettingsError(("storm.speed_mps", why))
        return self
