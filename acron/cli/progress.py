"""Tells the terminal why a first start is slow, how far a long run has come, and what it saved."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from acron.core.text import printable

if TYPE_CHECKING:
    from tqdm import tqdm

_BAR_DELAY_S = 1.0


def progress_bar(label: str, total: int, items: Iterable[Any] = ()) -> "tqdm[Any]":
    """A bar on standard error. It shows only once the work has taken a while."""
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {remaining} left"
    return tqdm(items, label, total, leave=False, delay=_BAR_DELAY_S, bar_format=layout)


def announce_saved(*files: object) -> None:
    click.echo(printable(f"Saved {' and '.join(map(str, files))}"))


@cache
def announce_compiling() -> None:
    """From now on, say so once if a kernel is not in the cache."""
    from acron.core.jit.progress import on_compile

    message = "Compiling for this machine. Later starts take seconds."
    on_compile(cache(lambda: click.echo(message, err=True)))
