"""Loading a command's scenario."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from acron.core.text import printable

if TYPE_CHECKING:
    from acron.regional.metar.settings import MetarSettings
    from acron.world import Scenario

_MOST_NOTES = 5  # of one kind


def open_scenario(source: str, overrides: Iterable[tuple[str, str]]) -> "Scenario":
    """Load it, and tell the user what was made of any METAR reports."""
    from acron.world import load_scenario

    scenario = load_scenario(source, dict(overrides))
    for note in _notes(scenario, scenario.metar) if scenario.metar else ():
        click.echo(printable(note), err=True)
    return scenario


def _notes(scenario: "Scenario", metar: "MetarSettings") -> Iterator[str]:
    dated, refused, others, _ = metar.reports
    name = f"{metar.code}, {metar.airport.name}" if metar.airport else metar.code
    span = f"{dated[0].time:%Y-%m-%d %H:%M}"
    if len(dated) > 1:
        span = f"{len(dated)} reports from {span} to {dated[-1].time:%Y-%m-%d %H:%M}"
    yield f"METAR of {name}: {span} UTC."
    if not metar.airport:
        site = scenario.site
        yield (
            f"{metar.code} is not in the list of stations, so the place is the scenario's: "
            f"latitude {site.latitude_deg:g}, longitude {site.longitude_deg:g}. To move it, set "
            "site.latitude_deg, site.longitude_deg and terrain.elevation_m."
        )
    reports = [report for _, report in dated]
    lists = {
        "Unknown, and so guessed": [name for report in reports for name in report.unknown],
        "Groups not understood": [group for report in reports for group in report.ignored],
        "Reports left out": refused,
        "Blended in round it": [dated[0].report.station for _, dated in metar.neighbours],
        "Other stations, for --set metar.station=CODE": others,
    }
    for label, listed in lists.items():
        if items := list(dict.fromkeys(listed)):
            more = f"; and {len(items) - _MOST_NOTES} more" if items[_MOST_NOTES:] else ""
            yield f"{label}: {'; '.join(items[:_MOST_NOTES])}{more}."
