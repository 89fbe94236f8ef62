"""`acron forecast`: run the weather ahead, and print or save a table or a meteogram."""

from pathlib import Path

import click

from acron.cli import options
from acron.cli.progress import announce_compiling, announce_saved, progress_bar
from acron.cli.scenario import open_scenario
from acron.core.errors import InputError
from acron.core.figures import require_matplotlib
from acron.core.files import write_atomically, write_together

_TABLE_STEP_S = 3600.0
_PICTURE_POINTS = 1500


@click.command()
@options.scenario_argument
@options.overrides_option
@click.option(
    "--hours", type=float, default=24.0, metavar="H", help="How far to run ahead. Default: 24."
)
@click.option(
    "--step",
    "step_s",
    type=float,
    metavar="SECONDS",
    help="The time between rows. Default: 3600, or less for a picture.",
)
@click.option(
    "--effects",
    "effect_names",
    metavar="NAME,...|all",
    help="Add columns of effects 2 m above the site, such as wbgt_c,river_rise_m.",
)
@click.option(
    "-o",
    "--output",
    type=options.output_file(".csv", ".json", ".png"),
    metavar="FILE.csv|.json|.png",
    help="Write every column, or a meteogram, instead of printing a table.",
)
def forecast(
    source: str,
    overrides: tuple[tuple[str, str], ...],
    hours: float,
    step_s: float | None,
    effect_names: str | None,
    output: Path | None,
) -> None:
    """Run the weather ahead with no window, and print or save it.

    SCENARIO is a bundled name, storm by default, or a TOML file.
    """
    from acron.forecast import as_csv, as_json, as_table, effect_columns, meteogram
    from acron.forecast.formats import piece_count
    from acron.forecast.run import forecast as run
    from acron.forecast.run import row_count

    form = output.name.lower().rpartition(".")[2] if output else "table"
    extras = []
    if effect_names is not None:
        if form == "png":
            raise InputError("a meteogram has no place for --effects: write .csv or .json instead")
        names = [name.strip() for name in effect_names.split(",")]
        extras.append(effect_columns(None if names == ["all"] else names))
    if form == "png":
        require_matplotlib()
    if step_s is None:
        step_s = _picture_step_s(hours) if form == "png" else _TABLE_STEP_S
    rows = row_count(hours, step_s)
    scenario = open_scenario(source, overrides)
    announce_compiling()
    with progress_bar("Running", rows) as bar:
        result = run(scenario, hours, step_s, extras, progress=bar.update)

    if output is None:
        for piece in as_table(result):
            click.echo(piece, nl=False)
        return
    if form == "png":
        write_atomically(output, meteogram(result))
    else:
        pieces = as_csv(result) if form == "csv" else as_json(result)
        with progress_bar("Writing", piece_count(rows), pieces) as shown:
            write_together({output: (piece.encode() for piece in shown)})
    announce_saved(output)


def _picture_step_s(hours: float) -> float:
    """Return a step short enough for a smooth plot, and for daily extremes in a long run."""
    steps_s = (1800.0, 600.0, 300.0, 120.0, 60.0)
    return next((step_s for step_s in steps_s if 3600 * hours >= step_s * _PICTURE_POINTS), 60.0)
