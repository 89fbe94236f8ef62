"""Loading a command's scenario."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from acron.core.text import printable

if TYPE_CHECKING:
    from acron.world import Scenario


def open_scenario(source: str, overrides: Iterable[tuple[str, str]]) -> "Scenario":
    """Load a scenario, and print what its weather source has to say about its input."""
    from acron.world import load_scenario

    scenario = load_scenario(source, dict(overrides))
    kind, given = scenario.chosen_source
    for note in kind.notes(given, scenario.site):
        click.echo(printable(note), err=True)
    return scenario
