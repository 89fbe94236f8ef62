"""A scenario's `[sky]` table, and the defaults of the ten cloud genera."""

from typing import Literal, NamedTuple

from pydantic import (
    Field,
)

from acron.core.settings import (
    Number,
    SettingsModel,
    Share,
)

LowGenus = Literal["cumulus", "stratocumulus", "stratus", "nimbostratus", "cumulonimbus"]
MiddleGenus = Literal["altocumulus", "altostratus"]
HighGenus = Literal["cirrus", "cirrocumulus", "cirrostratus"]

DECK_KEYS = ("genus", "cover", "base_m", "depth_m", "middle_genus", "middle_cover")


class LowDeck(NamedTuple):
    cover: float
    depth_m: float
    stratiform: float
    base_above_m: float | None = None  # the site; None follows the condensation level
    rain_mm_h: float = 0.0  # unless the scenario plans a rain of its own


class UpperDeck(NamedTuple):
    cover: float
    height_m: float  # above the sea


LOW_DECKS: dict[str, LowDeck] = {
    "cumulus": LowDeck(0.35, 1300.0, 0.0),
    "stratocumulus": LowDeck(0.8, 600.0, 0.5),
    "stratus": LowDeck(1.0, 400.0, 1.0, base_above_m=250.0),
    "nimbostratus": LowDeck(1.0, 2600.0, 1.0, base_above_m=700.0, rain_mm_h=2.0),
    "cumulonimbus": LowDeck(0.08, 1300.0, 0.0),  # the heaps that the cell stands among
}
SHEETS: dict[MiddleGenus | HighGenus, UpperDeck] = {
    "altocumulus": UpperDeck(0.35, 4200.0),
    "altostratus": UpperDeck(0.95, 4800.0),
    "cirrus": UpperDeck(0.5, 9500.0),
    "cirrocumulus": UpperDeck(0.35, 8000.0),
    "cirrostratus": UpperDeck(0.9, 9000.0),
}


class SkySettings(SettingsModel):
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
