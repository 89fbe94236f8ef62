"""The kinds of tile, as data: the air of each, and the skies that it may have."""

import tomllib
from functools import cache
from typing import Annotated, Literal, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from acron.core.paths import CONFIG
from acron.core.settings import (
    MAX_RAIN_MM_H,
    Number,
    SettingsError,
    SettingsModel,
    Share,
    Whole,
    suggestion,
)

TILE_M = 40_000.0
BANDS = 9
MOST_STORMS = 4
CHAIN = ("low_core", "low", "low_border", "high_border", "high", "high_core")
WARM_FRONT = tuple(f"warm_front_{number}" for number in (1, 2, 3, 4))
FRONTS = (*WARM_FRONT, "cold_front")
LINKED = (*CHAIN, "cold_sector", "warm_sector", *FRONTS)
"""The kinds that the synoptic field gives."""
KINDS = (*LINKED, "tropical", "thunderstorms")

StormSize = Literal["small", "medium", "big"]
Value = TypeVar("Value")


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value,)


def _rising(span: tuple[float, ...]) -> tuple[float, float]:
    if span[0] > span[-1]:
        raise ValueError("should give its least value first")
    return span[0], span[-1]


ValueRange: TypeAlias = Annotated[
    tuple[Value, ...],
    BeforeValidator(_listed),
    Field(min_length=1, max_length=2),
    AfterValidator(_rising),
]
"""A number, or the least and the most between which each tile picks at random."""
Across: TypeAlias = Annotated[
    tuple[Value, ...], BeforeValidator(_listed), Field(min_length=1, max_length=BANDS)
]
"""A number, or values at even steps from a tile's leading edge to its trailing one."""


class TileSky(SettingsModel):
    """A sky that a kind of tile may have: its cloud, rain and storms."""

    name: str = Field(default="sky", min_length=1, max_length=64)
    weight: Number = Field(default=1.0, gt=0, le=1000)
    convection: ValueRange[Annotated[Number, Field(ge=0, le=2)]] = (0.0, 0.0)
    cover: Across[Share] = (0.0,)
    base_m: Across[Annotated[Number, Field(ge=30, le=6000)]] | None = None  # None: by the spread
    depth_m: Across[Annotated[Number, Field(ge=100, le=5000)]] = (1300.0,)
    stratiform: Across[Share] = (0.0,)
    middle_cover: Across[Share] = (0.0,)
    middle_veil: Across[Share] = (0.0,)
    high_cover: Across[Share] = (0.0,)
    high_veil: Across[Share] = (0.0,)
    high_cells: Across[Share] = (0.0,)
    streets: Across[Share] = (0.0,)
    rain_mm_h: Across[Annotated[Number, Field(ge=0, le=MAX_RAIN_MM_H)]] = (0.0,)
    patchiness: Share = 0.0
    storms: Whole = Field(default=0, ge=0, le=MOST_STORMS)
    storm_sizes: tuple[StormSize, ...] = Field(default=("medium",), min_length=1, max_length=16)
    storms_in_line: bool = False
    storms_by_day: bool = False


class Tile(SettingsModel):
    """A kind of tile. What it leaves out is as in the bundled kind that it is `like`."""

    name: str = Field(min_length=1, max_length=64)
    like: str | None = None  # None: the one of its own name, if there is one
    pressure_hpa: ValueRange[Annotated[Number, Field(ge=850, le=1100)]] | None = None
    visibility_m: ValueRange[Annotated[Number, Field(ge=500, le=300_000)]] | None = None
    air_c: ValueRange[Annotated[Number, Field(ge=-60, le=55)]] | None = None
    spread_c: ValueRange[Annotated[Number, Field(ge=0, le=50)]] | None = None
    warmer_c: Across[Annotated[Number, Field(ge=-20, le=20)]] | None = None
    wind_turn_deg: Across[Annotated[Number, Field(ge=-180, le=180)]] | None = None
    wind_gain: Across[Annotated[Number, Field(ge=0, le=5)]] | None = None
    turbulence: Across[Share] | None = None
    skies: tuple[TileSky, ...] | None = Field(default=None, min_length=1, max_length=32)

    @model_validator(mode="after")
    def _check_like(self) -> Self:
        if self.like is not None and self.like not in KINDS:
            raise SettingsError(("like", f"is not a bundled kind; {suggestion(self.like, KINDS)}"))
        return self

    @property
    def filled(self) -> "Tile":
        """The tile with every key set."""
        like = self.like or self.name
        usual = bundled_tile(like) if like in KINDS else _PLAIN
        return usual.model_copy(update={key: value for key, value in self if value is not None})


_PLAIN = Tile(
    name="plain",
    pressure_hpa=(1013.0,),
    visibility_m=(30_000.0,),
    air_c=(20.0,),
    spread_c=(10.0,),
    warmer_c=(0.0,),
    wind_turn_deg=(0.0,),
    wind_gain=(1.0,),
    turbulence=(0.0,),
    skies=(TileSky(name="clear"),),
)


@cache
def bundled_tile(kind: str) -> Tile:
    """Return one of the `KINDS`, with every key set."""
    table = tomllib.loads((CONFIG / "tiles" / f"{kind}.toml").read_text("utf-8"))
    return Tile(name=_PLAIN.name, **table).filled.model_copy(update={"name": kind})
