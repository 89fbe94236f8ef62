"""`acron sample`: print the weather and its effects at one point, and optionally a sounding."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

import click

from acron.cli import options
from acron.cli.progress import announce_compiling
from acron.cli.scenario import open_scenario
from acron.core.text import printable
from acron.viewer.view import Rows

if TYPE_CHECKING:
    from acron.viewer.hud.instruments import UnitSystem

_SOUNDING_M = (*range(500, 4000, 500), *range(4000, 16_000, 1000))


@click.command()
@options.scenario_argument
@options.overrides_option
@options.time_option
@click.option(
    "--position",
    "position_m",
    type=options.parse_position,
    metavar="X,Y,Z",
    help="Metres east, north and above the sea. Default: 2 m above the site.",
)
@click.option("--sounding", is_flag=True, help="Add the air from the ground there up to 15 km.")
@click.option(
    "--units",
    type=click.Choice(["metric", "aviation"]),
    default="metric",
    help="Of the text. JSON is always metric.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, unrounded.")
def sample(
    source: str,
    overrides: tuple[tuple[str, str], ...],
    local_hour: float | None,
    position_m: tuple[float, float, float] | None,
    sounding: bool,
    units: "UnitSystem",
    as_json: bool,
) -> None:
    """Print the weather and its effects at one place and time.

    SCENARIO is a bundled name, storm by default, or a TOML file.
    """
    from acron.forecast.effect_columns import STANDING_M
    from acron.viewer.hud import instruments
    from acron.world import World

    scenario = open_scenario(source, overrides)
    announce_compiling()
    world = World(scenario)
    if local_hour is not None:
        world.step_to(local_hour)
    x_m, y_m, z_m = position_m or (0.0, 0.0, world.terrain.site_elevation_m + STANDING_M)
    ground_m = float(world.terrain.height_m(x_m, y_m))
    if z_m < ground_m:
        z_m = ground_m + STANDING_M
        click.echo(f"The position was under the ground, and was raised to Z = {z_m:.1f}.", err=True)

    heights_m = [z_m]
    if sounding:
        lowest_m = ground_m + 10.0  # where wind is measured
        heights_m += [lowest_m, *(height_m for height_m in _SOUNDING_M if height_m > lowest_m)]
    points = [world.sample((x_m, y_m, height_m)) for height_m in heights_m]
    (here, effects), *levels = [(point, world.effects(point)) for point in points]
    now = world.snapshot.local_time.isoformat(timespec="seconds")

    if as_json:
        found: instruments.Readings = {
            "scenario": scenario.name,
            "time": now,
            "position_m": [x_m, y_m, z_m],
        }
        found |= {"conditions": instruments.plain_conditions(here), "effects": effects}
        if sounding:
            found["sounding"] = [instruments.plain_conditions(point) for point, _ in levels]
        click.echo(json.dumps(found, indent=2, allow_nan=False))
        return
    lines = [f"{printable(scenario.name)}, {now}, at {x_m:.0f} m east and {y_m:.0f} m north", ""]
    lines += _side_by_side(instruments.sections(here, effects, units))
    if sounding:
        lines += ["Sounding", *_aligned(instruments.sounding_table(levels, units)), ""]
    click.echo("\n".join([*lines, instruments.FOOTNOTE]))


def _side_by_side(sections: dict[str, Rows]) -> Iterator[str]:
    blocks = [
        [heading, *(f"  {label:<21}{_ascii(value)}" for label, value in rows), ""]
        for heading, rows in sections.items()
    ]
    for left, right in zip(blocks[::2], blocks[1::2], strict=True):
        for first, second in zip_longest(left, right, fillvalue=""):
            yield f"{first:<40}{second}".rstrip()


def _aligned(table: list[list[str]]) -> Iterator[str]:
    table = [[_ascii(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield "".join(cell.rjust(width + 2) for cell, width in zip(row, widths, strict=True))


def _ascii(reading: str) -> str:
    """Replace degree signs, so that consoles and pipes of any encoding can show the text."""
    return reading.replace("°C", "C").replace("°", " deg")
