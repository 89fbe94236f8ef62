"""A scenario's `[sky]` table, and the defaults of the ten cloud genera."""

from typing import Literal, NamedTuple

from pydantic import Field

from acron.core.settings import Number, SettingsModel, Share

LowGenus = Literal["cumulus", "stratocumulus", "stratus", "nimbostratus", "cumulonimbus"]
MiddleGenus = Literal["altocumulus", "altostratus"]
HighGenus = Literal["cirrus", "cirrocumulus", "cirrostratus"]

DECK_KEYS = ("genus", "cover", "base_m", "depth_m", "middle_genus", "middle_cover")


class LowDeck(NamedTuple):
    """The defaults of a genus of low cloud."""

    cover: float
    depth_m: float
    stratiform: float
    base_above_m: float | None = None  # above the site; None follows the condensation level
    rain_mm_h: float = 0.0  # unless the scenario plans a rain of its own


class UpperDeck(NamedTuple):
    """The defaults of a genus of middle or high cloud."""

    cover: float
    height_m: float  # above the sea


LOW_DECKS: dict[str, LowDeck] = {
    "cumulus": LowDeck(cover=0.35, depth_m=1300.0, stratiform=0.0),
    "stratocumulus": LowDeck(cover=0.8, depth_m=600.0, stratiform=0.5),
    "stratus": LowDeck(cover=1.0, depth_m=400.0, stratiform=1.0, base_above_m=250.0),
    "nimbostratus": LowDeck(
        cover=1.0, depth_m=2600.0, stratiform=1.0, base_above_m=700.0, rain_mm_h=2.0
    ),
    # The cumulus round the storm cell.
    "cumulonimbus": LowDeck(cover=0.08, depth_m=1300.0, stratiform=0.0),
}
SHEETS: dict[MiddleGenus | HighGenus, UpperDeck] = {
    "altocumulus": UpperDeck(cover=0.35, height_m=4200.0),
    "altostratus": UpperDeck(cover=0.95, height_m=4800.0),
    "cirrus": UpperDeck(cover=0.5, height_m=9500.0),
    "cirrocumulus": UpperDeck(cover=0.35, height_m=8000.0),
    "cirrostratus": UpperDeck(cover=0.9, height_m=9000.0),
}


class SkySettings(SettingsModel):
    """The `[sky]` table: up to three decks. What is left out follows the genus, or the site."""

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
