"""The interface of a weather source, and what a source is told about its scenario and world."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple, TypeVar

from acron.core.arrays import Floats
from acron.core.boxes import Box
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.cloud_layers.settings import SkySettings
from acron.regional.column_field import ColumnField
from acron.regional.metar.bulletin import DatedReport
from acron.regional.metar.report import Report
from acron.regional.stations import Station, StationTable, listed_stations
from acron.regional.wind.settings import WindSettings
from acron.site import Settings, Surroundings
from acron.site.forcing_series import Days, ForcingSeries
from acron.storms.cell import Cell
from acron.storms.storm import Storm
from acron.terrain import Terrain
from acron.upper_air import Sounding

Given = TypeVar("Given")


@dataclass(frozen=True, eq=False)
class SourceContext:
    """A source's inputs from the scenario that names it, and from the world that plays it."""

    scenario_site: Settings
    scenario_elevation_m: float
    site: Settings  # the scenario's, with the world's place, date and seed, which a blend keeps
    land: Terrain  # the world's
    layers: LayerPlan  # as the `[sky]` table gives them
    middle_height_m: float | None  # if that table sets it
    wind: WindSettings | None
    wind_sounding: Sounding | None
    stations: tuple[Station, ...]
    view_bearing_deg: float  # of the opening view
    delay_s: float = 0.0  # the world's clock less the scenario's own
    live_reports: Sequence[tuple[DatedReport, float]] = ()  # each with the scenario's clock then

    @cached_property
    def station_table(self) -> StationTable | None:
        """The scenario's `[[stations]]`, if it lists any."""
        if not self.stations:
            return None
        return listed_stations(self.stations, self.scenario_site, self.land)


class SiteSetup(NamedTuple):
    """The site's settings with a source's defaults. Keys that the scenario sets are kept."""

    site: Settings
    elevation_m: float | None = None  # for a terrain that has none of its own


class SourceFile(NamedTuple, Generic[Given]):
    """A description of a source's file: its key, and how it is stored with a saved scenario."""

    key: str  # the dotted key that names it
    suffix: str
    content: Callable[[Given], bytes]
    value: Callable[[bytes], object]  # what the key takes in the place of a path
    # The text that serves without a file, such as a bundled name, given the site's seed.
    name: Callable[[Given, int], str | None] = lambda *_: None
    # The key's value when a scenario file in this folder gives this text.
    beside: Callable[[Path, str], object] = lambda folder, text: folder / text


class WeatherSource(Generic[Given]):
    """The origin of a scenario's weather. A source must give `series`; the rest is optional.

    An instance holds no state: each result is a function of the time requested, which is on the
    world's clock unless a method says otherwise.
    """

    key: ClassVar[str]  # the scenario's key for it
    title: ClassVar[str]  # for messages
    file: ClassVar[SourceFile | None] = None  # type: ignore[type-arg]
    # Measured weather brings its own place, time and wind, and its air is taken as it stands.
    is_observed: ClassVar[bool] = False
    takes_stations: ClassVar[bool] = False  # whether `[[stations]]` may be blended into it
    displaces: ClassVar[tuple[str, ...]] = ()  # tables that go when it replaces another source
    supplies: ClassVar[tuple[str, ...]] = ()  # keys of `[site]` that it fills in if they are unset
    ignored_sky_keys: ClassVar[tuple[str, ...]] = ()
    machine_keys: ClassVar[tuple[str, ...]] = ()  # dotted keys whose defaults a save leaves out

    field: ColumnField | None = None  # None: the weather is the same everywhere

    def __init__(self, given: Given, context: SourceContext) -> None:
        self.given, self.context = given, context

    @classmethod
    def site_setup(cls, given: Given, site: Settings) -> SiteSetup:
        """Return the site with the keys that this source `supplies`."""
        return SiteSetup(site)

    @classmethod
    def knows_its_place(cls, given: Given) -> bool:
        """Return whether an observed source says where it is. If not, the scenario does."""
        return True

    @classmethod
    def nearest_date(cls, given: Given, site: Settings, date: datetime.date) -> datetime.date:
        """Return the date nearest to this one on which a scenario with this source can open."""
        return date

    @classmethod
    def notes(cls, given: Given, site: Settings) -> Iterator[str]:
        """Yield what a user should be told about how the source was read."""
        return iter(())

    @classmethod
    def display_name(cls, given: Given) -> str | None:
        """Return a name for this weather in a chart's title. None means the scenario's name."""
        return None

    def series(self, days: Days) -> ForcingSeries:
        """Return the forcing of the site model for some days."""
        raise NotImplementedError

    def with_history(self, surroundings: Surroundings) -> Surroundings:
        """Add what the site model must know of the time before the start, such as old snow."""
        return surroundings

    def layers(self, clock_s: float) -> LayerPlan:
        """Return the cloud layers over the site."""
        return self.context.layers

    def gusts(self) -> Floats | None:
        """Return measured gusts, as rows of times, of their strength, and of their turn [rad]."""
        return None

    def report(self, clock_s: float) -> Report | None:
        """Return the METAR report that holds, for `Snapshot.metar`."""
        return None

    def storms(self) -> dict[str, Storm]:
        """Return the storms that the site model simulates, on the scenario's clock.

        A saved world finds each one's precipitation swath by name, so the names must not change.
        """
        return {}

    def storms_within(self, box_m: Box, from_s: float, to_s: float) -> Sequence[Storm]:
        """Return the storms of the `field` that pass over a box, on the scenario's clock."""
        return ()

    def cells_near_site(self, from_s: float, to_s: float) -> list[Cell]:
        """Return the cells of those storms that may reach the site, on the scenario's clock."""
        return []


class ObservedSource(WeatherSource[Given]):
    """A source of measured weather, which takes the place of all that a scenario plans."""

    is_observed = True
    displaces = ("cells", "wind", "convection", "clouds")
    supplies = (
        "latitude_deg",
        "longitude_deg",
        "year",
        "month",
        "day",
        "start_hour_local",
        "utc_offset_h",
    )
    ignored_sky_keys = tuple(SkySettings.model_fields.keys() - {"lightning"})
