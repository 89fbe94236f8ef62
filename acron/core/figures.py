"""Charts, drawn with matplotlib if the `plot` extra is installed."""

import io
from typing import TYPE_CHECKING

from acron.core.errors import InputError
from acron.core.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WARM, COOL, WET, FROZEN, GREY, SUNNY = (
    "#d1495b",
    "#00798c",
    "#2b6cb0",
    "#9f7aea",
    "#718096",
    "#edae49",
)


def require_matplotlib() -> None:
    """Raise an error that says what to install, before any long work is done."""
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise InputError(
            'a plot needs matplotlib: run `pip install ".[plot]"` in acron\'s folder, '
            "or `pip install matplotlib`"
        ) from None


def stacked_panels(title: str, *labels: str) -> tuple["Figure", list["Axes"]]:
    """Return a figure of labelled panels that share a time axis. It opens no window."""
    require_matplotlib()
    from matplotlib.figure import Figure

    figure = Figure(figsize=(13, 0.8 + 1.7 * len(labels)), dpi=110, layout="constrained")
    figure.suptitle(printable(title), fontweight="bold", parse_math=False)
    panels = list(figure.subplots(len(labels), sharex=True, squeeze=False)[:, 0])
    for panel, label in zip(panels, labels, strict=True):
        panel.set_ylabel(label)
        panel.grid(color="#e2e8f0")
        panel.set_axisbelow(True)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def as_png(figure: "Figure") -> bytes:
    """Render a figure as a PNG, with a legend beside each panel that has labelled lines."""
    for panel in figure.axes:
        if panel.get_legend_handles_labels()[0]:
            panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    figure.align_ylabels()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
