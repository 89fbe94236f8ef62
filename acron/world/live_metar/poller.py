"""Polling for live METAR reports, and blending to another station as a game flies a route."""

from functools import lru_cache
from typing import Any

from acron.regional.metar.bulletin import DatedReport
from acron.regional.metar.fetch import TIMEOUT_S, LiveReports, default_url
from acron.regional.metar.settings import REFRESH_S, MetarSettings
from acron.scenario.schema import Scenario
from acron.scenario.terrain import TerrainSettings
from acron.site import Settings
from acron.world.blend_entry import BlendEntry
from acron.world.simulation import Simulation

_KEPT_STATIONS = 16
_SERVICE_KEYS = {"url", "timeout_s", "refresh_s"}
_KEPT_TABLES = ("sounding", "effect_volumes", "convection", "lift", "clouds", "sky", "camera")
_KEPT_SITE_KEYS = {"latitude_deg", "longitude_deg", "seed", "roughness_m"}


class MetarPoller:
    """The link from a simulation to the METAR service. Only the thread that steps may use it."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._entry = simulation.blend.command_state.target
        self.live = _live_reports(self._entry)  # of the target's station, if that is live
        # Cached, so that a route which wavers between stations does not fetch at every turn.
        self._reports_of = lru_cache(maxsize=_KEPT_STATIONS)(LiveReports)

    def retarget(self, known: LiveReports | None = None) -> None:
        """Switch to the target's station after commands, reusing a fetcher that does the same."""
        entry = self._simulation.blend.command_state.target
        if entry.number != self._entry.number:
            known, live = known or self.live, _live_reports(entry)
            self._entry = entry
            self.live = known if known and live and known.matches(live) else live

    def poll(self) -> str | None:
        """Apply the reports that have arrived. Return why the last fetch failed, if it did."""
        simulation, failure = self._simulation, None
        if station := simulation.blend.command_state.next_station:
            target, initial = self._entry.scenario, simulation.scenario
            reports = self._reports_of(station.code, *_service_of(target, initial))
            if first := reports.current():
                coming = _station_scenario(first, target, initial)
                simulation.apply_commands(
                    [lambda now, at_s: now.blended_to_station(now.start_s + at_s, coming, station)]
                )
                self.retarget(reports)
            failure = reports.failure
        if self.live and (dated := self.live.poll()):
            simulation.apply_commands(
                [lambda now, at_s: now.with_report(now.start_s + at_s, dated)]
            )
        return failure or (self.live.failure if self.live else None)


def _live_reports(entry: BlendEntry) -> LiveReports | None:
    """Return a fetcher of an entry's later reports, if they are live."""
    metar = entry.scenario.metar
    if not (metar and entry.station):
        return None
    latest = entry.received[-1].dated if entry.received else metar.reports.dated[-1]
    request = entry.station, metar.url, metar.timeout_s
    return LiveReports(*request, metar.refresh_s, latest, metar.reports.fetched_s)


def _service_of(target: Scenario, initial: Scenario) -> tuple[str, float, float]:
    """Return the service's address, its time limit and the seconds between fetches."""
    metar = target.metar or initial.metar
    if metar:
        return metar.url, metar.timeout_s, metar.refresh_s
    return default_url(), TIMEOUT_S, REFRESH_S


def _station_scenario(dated: DatedReport, target: Scenario, initial: Scenario) -> Scenario:
    """Return the target with a station's report as its weather, at the site's elevation."""
    metar = target.metar or initial.metar
    service = metar.model_dump(include=_SERVICE_KEYS, exclude_unset=True) if metar else {}
    keys: dict[str, Any] = {name: getattr(target, name) for name in _KEPT_TABLES}
    return Scenario(
        name=dated.report.station,
        metar=MetarSettings(source=f"{dated.time:%Y-%m-%d}\n{dated.report.metar}", **service),
        site=Settings(**target.site.model_dump(include=_KEPT_SITE_KEYS)),
        terrain=TerrainSettings(kind="flat", elevation_m=initial.terrain.land.site_elevation_m),
        wind=None if target.wind and target.wind.is_given else target.wind,
        **keys,
    )
