"""`acron climate generate` and `acron climate show`: make and inspect climate files."""

import os
from pathlib import Path

import click

from acron.cli import options
from acron.cli.progress import announce_saved
from acron.core.errors import InputError
from acron.core.files import write_atomically, write_together

seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**64 - 1),
    metavar="N",
    help="Picks the days that are drawn from an ini. Default: 42, as in a scenario.",
)


@click.group()
def climate() -> None:
    """Make and inspect climate files: three years of daily weather.

    The bundled climates are continental, desert, maritime, mediterranean (southern), polar and
    tropical. Their figures are illustrative.
    """


@climate.command()
@click.argument("source", metavar="FILE.ini|NAME")
@click.option(
    "-o",
    "--output",
    type=options.output_file(".dat"),
    required=True,
    metavar="FILE.dat",
    help="The file to write. Its listing goes beside it, as FILE.txt.",
)
@seed_option
def generate(source: str, output: Path, seed: int | None) -> None:
    """Generate a .dat and its listing from a weather.ini or a bundled climate."""
    from acron import climate

    made = climate.generate(climate.load_months(source), _seed(seed))
    text_path = output.with_suffix(".txt")
    _refuse_overwriting_source(source, output, text_path)
    write_together({output: [made.content], text_path: [climate.listing(made).encode()]})
    announce_saved(output, text_path)


@climate.command()
@click.argument("source", metavar="FILE.dat|FILE.ini|NAME")
@click.option(
    "-o",
    "--output",
    type=options.output_file(".txt", ".png"),
    metavar="FILE.txt|.png",
    help="Write the listing, or a plot, instead of printing.",
)
@click.option(
    "--year", type=click.IntRange(1, 9999), metavar="YEAR", help="Only this year, with its dates."
)
@seed_option
def show(source: str, output: Path | None, year: int | None, seed: int | None) -> None:
    """List or plot a climate.

    A line has the day, the temperature in C and then the sky at midday and at midnight, the wind,
    and the times of first and last light.
    """
    from acron.climate import listing, load_climate
    from acron.climate.plot import plot_climate

    shown = load_climate(source, _seed(seed))
    if output is None:
        click.echo(listing(shown, year), nl=False)
    else:
        _refuse_overwriting_source(source, output)
        is_plot = output.name.lower().endswith(".png")
        write_atomically(
            output, plot_climate(shown, year) if is_plot else listing(shown, year).encode()
        )
        announce_saved(output)
    try:
        shown.check()
    except InputError as error:
        click.echo(f"Warning: {error}; --climate will refuse this file", err=True)


def _seed(given: int | None) -> int:
    from acron.climate import DEFAULT_SEED

    return DEFAULT_SEED if given is None else given


def _refuse_overwriting_source(source: str, *outputs: Path) -> None:
    for output in outputs:
        if os.path.realpath(source) == os.path.realpath(output):
            raise InputError(f"writing {output} would replace the input; choose another name")
