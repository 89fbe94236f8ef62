"""Terminal feedback: progress bars, the first start's compile message, and saved files."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from acron.core.text import printable

if TYPE_CHECKING:
    from tqdm import tqdm

_BAR_DELAY_S = 1.0


def progress_bar(label: str, total: int, items: Iterable[Any] = ()) -> "tqdm[Any]":
    """Return a progress bar on standard error, which appears only after a delay."""
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {remaining} left"
    return tqdm(items, label, total, leave=False, delay=_BAR_DELAY_S, bar_format=layout)


def announce_saved(*files: object) -> None:
    click.echo(printable(f"Saved {' and '.join(map(str, files))}"))


@cache
def announce_compiling() -> None:
    """Print a message, once, when numba first has to compile a kernel that is not cached."""
    from acron.core.jit.progress import on_compile

    message = "Compiling for this machine. Later starts take seconds."
    on_compile(cache(lambda: click.echo(message, err=True)))
