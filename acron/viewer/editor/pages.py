"""The editor's pages: the value that each control shows, and the setting that it changes."""

import datetime
from collections.abc import Callable
from functools import partial

from acron.climate import bundled_climates
from acron.regional.airmass.tiles import LINKED
from acron.regional.cloud_layers.plan import LayerPlan
from acron.viewer.editor.draft import Draft
from acron.viewer.editor.revision import UNSET, revised, source_of, with_source
from acron.viewer.editor.rows import buttons, label, slider, stepper
from acron.viewer.hud.readout import compass, distance
from acron.viewer.input.weather_controls import CLOCK_SPEEDS
from acron.viewer.session import Session
from acron.viewer.ui.form import FormRow
from acron.viewer.ui.widgets import Button, Label, TextField
from acron.world import Scenario, bundled_scenarios

_SHARES = [percent / 100 for percent in range(0, 101, 5)]
_AS_PLANNED = -1.0
_RAIN_MM_H = (_AS_PLANNED, 0, 0.5, 1, 2, 3, 5, 8, 12, 20, 30, 50, 80)
_NO_FIXED_FOG_M = 1e6
_FOG_M = (_NO_FIXED_FOG_M, 20_000, 10_000, 5000, 3000, 2000, 1000, 700, 400, 200, 100, 50)
_GENERA = {"Any": None, "Cumulus": "cumulus", "Stratocu": "stratocumulus", "Stratus": "stratus"}
_SOURCES: dict[str, str] = {
    "Plan": "plan",
    "Climate": "climate",
    "Airmass": "airmass",
    "METAR": "metar",
}
_FIRST_CHOICE = {"plan": "", "climate": "continental", "airmass": "high_border"}
_QUALITIES = {name.title(): name for name in ("low", "medium", "high", "ultra")}


class Pages:
    """The rows of each of the editor's tabs."""

    def __init__(self, session: Session, draft: Draft) -> None:
        self._session, self._draft = session, draft
        self._asking_metar_for: Scenario | None = None  # it lapses when the scenario changes
        self.metar = TextField("", accept=self._open_metar, share=0.78)
        self.by_name: dict[str, Callable[[], list[FormRow]]] = {
            "Sky": self._sky,
            "Time and place": self._time_and_place,
            "Source": self._source,
        }

    @property
    def source(self) -> str:
        """The weather source whose controls are shown."""
        scenario = self._draft.scenario
        return "metar" if self._asking_metar_for is scenario else source_of(scenario)

    def _sky(self) -> list[FormRow]:
        session, draft, source = self._session, self._draft, source_of(self._draft.scenario)
        ahead = {"Storm": draft.put_storm, "Clouds": draft.put_clouds, "Clear all": draft.clear}
        rows = self._cloud() if source == "plan" else []
        if source in ("plan", "airmass"):
            has_own_wind = draft.scenario.wind and draft.scenario.wind.is_given
            rows += [*([] if has_own_wind else self._wind()), self._fog()]
        if source != "plan":
            rows.append([Label(lambda: f"The rest comes from the source: {source}.")])
        rain = slider(
            "Rain",
            _RAIN_MM_H,
            lambda: _or(session.weather_controls.manual_rain_mm_h, _AS_PLANNED),
            lambda mm_h: "as planned" if mm_h == _AS_PLANNED else f"{mm_h:g} mm/h",
            self._set_rain,
            self._set_rain,
        )
        return [*rows, rain, buttons("Put ahead", ahead, lambda put: put())]

    def _cloud(self) -> list[FormRow]:
        session, draft = self._session, self._draft
        return [
            slider(
                "Low cloud",
                _SHARES,
                lambda: _or(draft.scenario.sky.cover, session.world.snapshot.clouds.deck.cover),
                "{:.0%}".format,
                self._setter("sky.cover"),
                lambda cover: session.world.set_cover(cover, over_s=0.0),
            ),
            buttons("Genus", _GENERA, self._setter("sky.genus"), lambda: draft.scenario.sky.genus),
            slider(
                "High cloud",
                _SHARES,
                lambda: (
                    LayerPlan.of(
                        draft.scenario.sky,
                        draft.scenario.site,
                        None,
                        session.world.terrain.site_elevation_m,
                    ).high.cover
                ),
                "{:.0%}".format,
                self._setter("sky.high_cover"),
            ),
        ]

    def _wind(self) -> list[FormRow]:
        session, draft = self._session, self._draft
        return [
            slider(
                "Wind",
                range(41),
                lambda: draft.scenario.site.wind_mps,
                "{:g} m/s".format,
                self._setter("site.wind_mps"),
                lambda mps: session.world.set_wind(
                    mps, draft.scenario.site.wind_from_deg, over_s=0.0
                ),
            ),
            slider(
                "From",
                range(0, 360, 5),
                lambda: draft.scenario.site.wind_from_deg % 360,
                lambda deg: f"{compass(deg)}  {deg:g}°",
                self._setter("site.wind_from_deg"),
                lambda deg: session.world.set_wind(draft.scenario.site.wind_mps, deg, over_s=0.0),
            ),
        ]

    def _fog(self) -> FormRow:
        def visibility_m() -> float:
            site = self._draft.scenario.site
            return site.fixed_visibility_m if site.fog == "fixed" else _NO_FIXED_FOG_M

        def choose(metres: float) -> None:
            fog, fixed_m = (UNSET, UNSET) if metres == _NO_FIXED_FOG_M else ("fixed", metres)
            self._draft.change({"site.fog": fog, "site.fixed_visibility_m": fixed_m})

        def format_value(metres: float) -> str:
            return "by itself" if metres == _NO_FIXED_FOG_M else distance(metres)

        return slider("Fog", _FOG_M, visibility_m, format_value, choose, choose)

    def _time_and_place(self) -> list[FormRow]:
        session, draft = self._session, self._draft
        rows = [
            slider(
                "Date",
                range(365),
                lambda: (self._now.date() - self._date(0)).days,
                lambda days: f"{self._date(days).day} {self._date(days):%b}",
                self._set_date,
                self._set_date,
            ),
            slider(
                "Time",
                range(0, 24 * 60, 5),
                lambda: 60 * self._now.hour + self._now.minute - 2,  # the stop that has passed
                lambda minutes: f"{minutes // 60:02}:{minutes % 60:02}",
                self._set_time,
                self._set_time,
            ),
            slider(
                "Clock",
                (0, *CLOCK_SPEEDS),
                lambda: session.world.time_scale,
                lambda speed: f"{speed:g}x" if speed else "paused",
                self._set_clock,
                self._set_clock,
            ),
            slider(
                "Latitude",
                range(-90, 91),
                lambda: draft.scenario.site.latitude_deg,
                lambda deg: f"{abs(deg)}° {'NS'[deg < 0]}",
                lambda deg: self._move({"site.latitude_deg": deg}),
            ),
            slider(
                "Longitude",
                range(-180, 181),
                lambda: draft.scenario.site.longitude_deg,
                lambda deg: f"{abs(deg)}° {'EW'[deg < 0]}",
                lambda deg: self._move(
                    {"site.longitude_deg": deg, "site.utc_offset_h": round(deg / 15)}
                ),
            ),
        ]
        if source_of(draft.scenario) == "plan":
            high_control = range(-30, 46), lambda: draft.scenario.site.high_c, "{:g} °C".format
            rows.append(slider("Day's high", *high_control, self._set_daily_high))
        return rows

    def _source(self) -> list[FormRow]:
        session, draft, source = self._session, self._draft, self.source
        choose = partial(self._load_source, source)
        details: dict[str, list[FormRow]] = {
            "plan": [],
            "climate": [stepper("Climate", bundled_climates(), self._choice, choose)],
            "airmass": [stepper("First tile", LINKED, self._choice, choose)],
            "metar": [
                (label("METAR"), self.metar, Button("Open", press=self._open_metar, share=0.22)),
                (label(""), Label(lambda: "A report, a file, or a code to fetch")),
            ],
        }
        return [
            stepper(
                "Scenario", bundled_scenarios(), lambda: draft.scenario.name, session.open_scenario
            ),
            buttons("Source", _SOURCES, self._choose_source, lambda: source),
            *details.get(source, []),
            buttons(
                "Quality", _QUALITIES, session.set_quality, lambda: session.scene.weather.quality
            ),
        ]

    def _setter(self, key: str) -> Callable[[object], None]:
        return lambda value: self._draft.change({key: value})

    def _set_rain(self, rain_mm_h: float) -> None:
        self._session.weather_controls.set_rain(None if rain_mm_h == _AS_PLANNED else rain_mm_h)

    @property
    def _now(self) -> datetime.datetime:
        return self._session.world.snapshot.local_time

    def _date(self, days: float) -> datetime.date:
        return datetime.date(self._now.year, 1, 1) + datetime.timedelta(days)

    def _set_date(self, days: float) -> None:
        world = self._session.world
        world.set_time(world.snapshot.site.local_hour, self._date(days))

    def _set_time(self, minutes: float) -> None:
        self._session.world.set_time(minutes / 60)

    def _set_clock(self, speed: float) -> None:
        weather_controls = self._session.weather_controls
        weather_controls.set_clock(speed or weather_controls.clock_speed, paused=not speed)

    def _set_daily_high(self, high_c: float) -> None:
        """Set the day's high, and move the low and the dew point by as much."""
        site = self._draft.scenario.site
        by_c = high_c - site.high_c
        dew_c = UNSET if site.dew_point_c is None else min(site.dew_point_c + by_c, 40.0)
        self._draft.change(
            {"site.high_c": high_c, "site.low_c": site.low_c + by_c, "site.dew_point_c": dew_c}
        )

    def _move(self, place: dict[str, float]) -> None:
        self._draft.rebuild(lambda now: revised(now, place), "The site has moved")

    def _choice(self) -> str:
        scenario = self._draft.scenario
        return (
            scenario.climate.name
            if scenario.climate
            else scenario.airmass.tile
            if scenario.airmass
            else ""
        )

    def _choose_source(self, source: str) -> None:
        # Nothing is fetched until it is named.
        self._asking_metar_for = self._draft.scenario if source == "metar" else None
        if source not in ("metar", source_of(self._draft.scenario)):
            self._load_source(source, _FIRST_CHOICE[source])

    def _open_metar(self) -> None:
        self._load_source("metar", self.metar.text.strip())

    def _load_source(self, source: str, choice: str) -> None:
        given = {"tile": choice} if source == "airmass" else choice
        self._draft.rebuild(lambda now: with_source(now, source, given), f"Source: {source}")


def _or(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value
