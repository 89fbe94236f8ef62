"""A scenario: everything that decides a world's weather and its opening view."""

import os
from functools import cached_property
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    ValidationInfo,
    field_validator,
    model_validator,
)

from acron.climate import Climate, fit_place, load_climate
from acron.core.errors import InputError
from acron.core.units import HOUR_S
from acron.regional.airmass import AirmassSettings
from acron.regional.convection_settings import ConvectionSettings, LiftSettings
from acron.regional.keys import Bearing, Coordinate, Placed, Position, Share, split
from acron.regional.placement_settings import MOST_PLACEMENTS, Placement
from acron.regional.settings import MetarSettings
from acron.regional.stations import MOST_STATIONS, Station
from acron.regional.timeline import Timeline
from acron.regional.volumes import MOST_VOLUMES, EffectVolume
from acron.regional.wind import WindSettings
from acron.site import Settings
from acron.site.cell import SHAFT_RADII
from acron.site.section import Hours, Number, Section, SettingsError, Whole
from acron.site.settings import MAX_RAIN_MM_H
from acron.upper_air import Sounding, read_sounding
from acron.world.genera import HighGenus, LowGenus, MiddleGenus
from acron.world.terrain_settings import TerrainSettings

FORMAT_VERSION = 1
MOST_CELLS = 12  # each living one holds about 20 MB of voxels
_USUAL_SPEED_MPS = 10.0
_USUAL_RADIUS_M = 5500.0
_MAX_RADIUS_M = 15_000.0
_LEAST_ANVIL = 1e-4  # less would be built of balls too small for a volume to take
_DECK_KEYS = ("genus", "cover", "base_m", "depth_m", "middle_genus", "middle_cover")
_TILE_KEYS = (*_DECK_KEYS, "high_cover")
_OVER_MAP_M = 300.0
_YARD_M = (-16.0, -52.0, 3.0)  # where an observer stands, from the site


class CloudSettings(Section):
    """What describes any storm cell."""

    from_deg: Bearing = 315.0
    depth_m: Number = Field(default=10_000.0, ge=2000, le=18_000)
    anvil: Annotated[Share, AfterValidator(lambda share: share * (share >= _LEAST_ANVIL))] = 1.0
    anvil_radius_m: Number = Field(default=12_000.0, ge=1000, le=50_000)
    anvil_toward_deg: Bearing = 45.0
    shear_mps: Number = Field(default=12.0, ge=0, le=60)
    hail: Share | None = None  # None: by its depth
    flashes_per_min: Number | None = Field(default=None, ge=0, le=30)  # None: by its depth


class CellSettings(CloudSettings):
    """One of the cells that a scenario lists."""

    position_m: Position = (-12_000.0, 12_000.0)  # when it is mature
    mature_h: Hours | None = Field(default=None, ge=-12, le=9000)  # None: at the start
    life_h: Number = Field(default=2.0, ge=0.25, le=12)
    speed_mps: Number = Field(default=10.0, ge=0, le=50)
    body_radius_m: Number = Field(default=4500.0, ge=2000, le=_MAX_RADIUS_M)
    rain_mm_h: Number = Field(default=25.0, ge=0, le=MAX_RAIN_MM_H)  # at the cloud's base
    seed: Whole | None = Field(default=None, ge=0, lt=2**64)  # None: from the site's


class StormSettings(CloudSettings):
    """The cell that brings a short, heavy planned rain. Without one this table is unused."""

    speed_mps: Number | None = Field(default=None, ge=0.1, le=50)  # None: as the shaft allows
    body_radius_m: Number | None = Field(default=None, ge=2000, le=_MAX_RADIUS_M)  # None: to fit

    def speed_and_radius(self, window_s: float) -> tuple[float, float]:
        """Those given, or else such that a shaft that takes `window_s` to pass lies under it."""
        radius_per_mps = 0.5 * window_s / SHAFT_RADII
        fastest_mps = (self.body_radius_m or _USUAL_RADIUS_M) / radius_per_mps
        speed_mps = self.speed_mps or min(_USUAL_SPEED_MPS, fastest_mps)
        return speed_mps, self.body_radius_m or max(_USUAL_RADIUS_M, speed_mps * radius_per_mps)


class SkySettings(Section):
    """Up to three decks. What is left out follows the genus, or without one the site."""

    genus: LowGenus | None = None
    cover: Share | None = None
    base_m: Number | None = Field(default=None, ge=0, le=8000)  # above the sea
    depth_m: Number | None = Field(default=None, ge=100, le=5000)
    streets: bool = False
    middle_genus: MiddleGenus | None = None
    middle_cover: Share | None = None
    middle_height_m: Number | None = Field(default=None, ge=2000, le=8000)
    high_genus: HighGenus | None = None
    high_cover: Share | None = None
    high_height_m: Number | None = Field(default=None, ge=5000, le=18_000)
    lightning: bool = True


class CameraSettings(Section):
    position_m: Annotated[tuple[Coordinate, Coordinate, Coordinate], BeforeValidator(split)] = (
        60.0,
        -140.0,
        230.0,
    )
    bearing_deg: Bearing = 335.0
    pitch_deg: Number = Field(default=10.0, ge=-90, le=90)
    fov_deg: Number = Field(default=50.0, ge=1, le=150)  # vertical


class Scenario(Section):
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
                Placed(latitude_deg=port.latitude_deg, longitude_deg=port.longitude_deg).place_m(
                    site
                ),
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
