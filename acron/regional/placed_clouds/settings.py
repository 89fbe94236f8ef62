"""The tables of a scenario's `[[clouds]]`: one class for each kind of placement."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from acron.core.settings import (
    MAX_RAIN_MM_H,
    Bearing,
    Number,
    SettingsError,
    Share,
    Whole,
    split_list,
    suggestion,
)
from acron.regional.position import PositionSettings
from acron.site.thermal_cover import MOST_STRENGTH

_CONTRAIL_ABOVE_GROUND_M = 10_000.0
MOST_PLACEMENTS = 12
MOST_CLOUDS = 4000  # in one placement
WIDEST_M = 60_000.0


class CloudForm(NamedTuple):
    """The usual size and height of one placed cloud of a genus."""

    radius_m: float
    depth_m: float
    above_ground_m: float
    cumuliform: bool  # or else layered


PlacedGenus = Literal[
    "cumulus",
    "congestus",
    "stratocumulus",
    "stratus",
    "nimbostratus",
    "altocumulus",
    "fog",
    "cirrus",
]
FORMS: dict[PlacedGenus, CloudForm] = {
    "cumulus": CloudForm(radius_m=550.0, depth_m=600.0, above_ground_m=1200.0, cumuliform=True),
    "congestus": CloudForm(radius_m=1100.0, depth_m=2000.0, above_ground_m=1200.0, cumuliform=True),
    "stratocumulus": CloudForm(
        radius_m=750.0, depth_m=500.0, above_ground_m=1000.0, cumuliform=True
    ),
    "stratus": CloudForm(radius_m=1000.0, depth_m=450.0, above_ground_m=400.0, cumuliform=False),
    "nimbostratus": CloudForm(
        radius_m=1300.0, depth_m=1000.0, above_ground_m=700.0, cumuliform=False
    ),
    "altocumulus": CloudForm(
        radius_m=400.0, depth_m=300.0, above_ground_m=3500.0, cumuliform=False
    ),
    "fog": CloudForm(radius_m=700.0, depth_m=200.0, above_ground_m=0.0, cumuliform=False),
    "cirrus": CloudForm(radius_m=500.0, depth_m=1600.0, above_ground_m=7500.0, cumuliform=False),
}

_Item = TypeVar("_Item")
Pair = Annotated[tuple[_Item, _Item], BeforeValidator(split_list)]
BoxSize = Annotated[tuple[_Item, _Item, _Item], BeforeValidator(split_list)]
Length = Annotated[Number, Field(ge=200, le=WIDEST_M)]
Scatter = Annotated[Number, Field(ge=0, le=WIDEST_M / 2)]
CloudCount = Annotated[Whole, Field(ge=1, le=MOST_CLOUDS)]


class _PlacementBase(PositionSettings):
    kind: str

    def model_post_init(self, _: object, /) -> None:
        self.model_fields_set.add("kind")  # or a file of only the keys that were set would lack it


class ConvectiveField(_PlacementBase):
    """A square of living cumulus with their thermals, which stays with the ground."""

    kind: Literal["convective"] = "convective"
    size_m: Number = Field(default=30_000.0, ge=4000, le=1e6)
    strength: Number = Field(default=1.0, ge=0, le=MOST_STRENGTH)


class ShapedPlacement(_PlacementBase):
    """The base of the placements whose clouds are built once, as one volume."""

    base_m: Number | None = Field(default=None, ge=-500, le=12_000)  # None: by the terrain
    above_ground_m: Number | None = Field(default=None, ge=0, le=12_000)  # None: by the genus
    genus: PlacedGenus = "cumulus"
    depth_m: Number | None = Field(default=None, ge=100, le=5000)  # None: by the genus
    drifts: bool = True
    seed: Whole | None = Field(default=None, ge=0, lt=2**64)  # None: from the site's

    @property
    def form(self) -> CloudForm:
        usual = FORMS[self.genus]
        above_m = usual.above_ground_m if self.above_ground_m is None else self.above_ground_m
        return usual._replace(depth_m=self.depth_m or usual.depth_m, above_ground_m=above_m)

    @model_validator(mode="after")
    def _check_one_height(self) -> Self:
        if self.base_m is not None and self.above_ground_m is not None:
            raise SettingsError(("base_m", "give base_m or above_ground_m, not both"))
        return self


class SingleCloud(ShapedPlacement):
    """A single cloud."""

    kind: Literal["single"] = "single"
    radius_m: Number | None = Field(default=None, ge=100, le=5000)  # None: by the genus


class Streak(ShapedPlacement):
    """A grid of clouds. Each pair is along the bearing and across it."""

    kind: Literal["streak"] = "streak"
    bearing_deg: Bearing = 0.0
    counts: Pair[CloudCount] = (10, 3)
    spacing_m: Pair[Scatter] = (1500.0, 1500.0)
    edges: Pair[Annotated[Number, Field(ge=0, le=0.5)]] = (0.2, 0.2)  # borders of small clouds
    taper: Number = Field(default=1.0, ge=0, le=10)  # the far end's width over the near end's
    scatter_m: BoxSize[Scatter] = (300.0, 300.0, 0.0)  # the third is up and down

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.counts[0] * self.counts[1] > MOST_CLOUDS:
            raise SettingsError(("counts", f"should make at most {MOST_CLOUDS} clouds"))
        if self.scatter_m[2] > 2000.0:
            raise SettingsError(("scatter_m", "should be at most 2000 up and down"))
        for axis, widening in enumerate((1.0, max(self.taper, 1.0))):
            span_m = (self.counts[axis] - 1) * self.spacing_m[axis] * widening
            if span_m + 2.0 * self.scatter_m[axis] > WIDEST_M:
                why = f"with counts and scatter_m, should span at most {WIDEST_M / 1000:g} km"
                raise SettingsError(("spacing_m", why))
        return self


class Barrier(ShapedPlacement):
    """Orographic cloud that banks up where the wind meets land higher than its base."""

    kind: Literal["barrier"] = "barrier"
    genus: PlacedGenus = "stratocumulus"
    drifts: bool = False
    size_m: Number = Field(default=20_000.0, ge=1000, le=WIDEST_M)
    count: CloudCount = 500
    reach_m: Number = Field(default=3000.0, ge=100, le=30_000)  # upwind of the barrier
    radius_m: Number = Field(default=350.0, ge=100, le=5000)
    from_deg: Bearing | None = None  # None: the wind's


class WaveClouds(ShapedPlacement):
    """Lenticular clouds on the crests of the lee waves."""

    kind: Literal["wave"] = "wave"
    genus: PlacedGenus = "altocumulus"
    depth_m: Number | None = Field(default=300.0, ge=100, le=5000)
    drifts: bool = False
    size_m: Number = Field(default=40_000.0, ge=5000, le=WIDEST_M)


class PlacedLayer(ShapedPlacement):
    """An ellipse of cloud with a ragged edge, and the rain from its core."""

    kind: Literal["layer"] = "layer"
    genus: PlacedGenus = "stratus"
    bearing_deg: Bearing = 0.0
    radii_m: Pair[Annotated[Number, Field(ge=500, le=WIDEST_M / 2)]] = (8000.0, 5000.0)
    density: Number = Field(default=1.0, ge=0.05, le=3)
    edge: Number = Field(default=0.3, ge=0, le=0.9)  # of the radii
    rain_mm_h: Number = Field(default=0.0, ge=0, le=MAX_RAIN_MM_H)

    @model_validator(mode="after")
    def _check_it_can_rain(self) -> Self:
        if self.rain_mm_h and self.genus == "cirrus":
            raise SettingsError(("rain_mm_h", "cirrus gives no rain; choose another genus"))
        return self


class Cloudbox(ShapedPlacement):
    """A cloud in a box: a flat bottom, a core that towers, and a body round the core."""

    kind: Literal["cloudbox"] = "cloudbox"
    bearing_deg: Bearing = 0.0
    size_m: Pair[Length] = (3000.0, 2400.0)  # `depth_m` is the third side
    depth_m: Number | None = Field(default=1800.0, ge=100, le=5000)
    count: Whole = Field(default=30, ge=0, le=1000)
    core_width: Share = 0.45
    core_height: Share = 1.0
    core_offset: Share = 0.15
    core_count: Whole = Field(default=25, ge=1, le=1000)
    bottom_width: Share = 0.9
    bottom_thickness: Share = 0.15
    bottom_count: Whole = Field(default=16, ge=0, le=1000)


class Cirrus(ShapedPlacement):
    """Cirrus tufts at random in an ellipse. Their heads lead along the bearing."""

    kind: Literal["cirrus"] = "cirrus"
    genus: Literal["cirrus"] = "cirrus"
    bearing_deg: Bearing = 0.0
    radii_m: Pair[Annotated[Number, Field(ge=500, le=WIDEST_M / 2)]] = (6000.0, 4000.0)
    count: Whole = Field(default=14, ge=1, le=200)


class Contrail(ShapedPlacement):
    """The trail of an aircraft that flew along the bearing. It is wider the older it is."""

    kind: Literal["contrail"] = "contrail"
    genus: Literal["cirrus"] = "cirrus"
    bearing_deg: Bearing = 0.0
    length_m: Number = Field(default=24_000.0, ge=1000, le=WIDEST_M)
    width_m: Number = Field(default=450.0, ge=50, le=3000)  # at its old end, as is the depth
    depth_m: Number | None = Field(default=300.0, ge=100, le=5000)

    @property
    def form(self) -> CloudForm:
        above_m = _CONTRAIL_ABOVE_GROUND_M if self.above_ground_m is None else self.above_ground_m
        return super().form._replace(above_ground_m=above_m)


AnyPlacement = (
    SingleCloud
    | Streak
    | ConvectiveField
    | Barrier
    | WaveClouds
    | PlacedLayer
    | Cloudbox
    | Cirrus
    | Contrail
)
_KINDS: dict[str, type[AnyPlacement]] = {
    kind.model_fields["kind"].default: kind for kind in AnyPlacement.__args__
}


def placement_of(table: object) -> AnyPlacement:
    """Return the settings of the kind of placement that a table names."""
    if isinstance(table, AnyPlacement):
        return table
    if not isinstance(table, Mapping):
        raise ValueError("should be a table of keys")
    kind = str(table.get("kind", "single"))
    if kind not in _KINDS:
        raise SettingsError(("kind", f"there is no kind {kind!r}; {suggestion(kind, _KINDS)}"))
    return _KINDS[kind](**table)


Placement = Annotated[AnyPlacement, BeforeValidator(placement_of)]
