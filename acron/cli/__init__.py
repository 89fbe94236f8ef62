"""The `acron` command. Each subcommand imports numba and Panda3D only when it runs."""

import difflib
import io
import os
import signal
import sys
import threading
from contextlib import suppress
from types import TracebackType
from typing import Any

import click

from acron import __version__
from acron.cli.bench import bench
from acron.cli.climate import climate
from acron.cli.film import film
from acron.cli.fly import fly
from acron.cli.forecast import forecast
from acron.cli.sample import sample
from acron.cli.shot import shot
from acron.core.errors import AcronError, InputError
from acron.core.paths import CONFIG
from acron.core.text import printable

_OWN_OPTIONS = ("-h", "--help", "--version")
_INTERRUPTED = 130  # as shells report Ctrl+C
_LEAST_SIMILARITY = 0.74  # one typo in four letters


class _Commands(click.Group):
    """The command group. It defaults to `fly`, and prints an `AcronError` as one message."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *_OWN_OPTIONS):
            if args and (meant := self._misspelt(args[0])):
                ctx.fail(f"there is no command {args[0]!r}; did you mean {meant}?")
            args = ["fly", *args]
        return super().parse_args(ctx, args)

    def _misspelt(self, word: str) -> str | None:
        """Return the command that `word` misspells, unless it is a file or like a scenario."""
        scenarios = [path.stem for path in (CONFIG / "scenarios").glob("*.toml")]
        meant = {name: name for name in self.commands} | {"help": "--help", "version": "--version"}
        nearest = "".join(
            difflib.get_close_matches(word, [*meant, *scenarios], 1, _LEAST_SIMILARITY)
        )
        return None if word.startswith("-") or os.path.exists(word) else meant.get(nearest)  # noqa: PTH110

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except AcronError as error:
            click.echo(printable(f"Error: {error}"), err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except BrokenPipeError:
            raise  # click ends quietly, as `acron forecast | head` expects
        except (OSError, MemoryError) as error:  # such as a full disk under the standard output
            click.echo(printable(f"Error: {str(error) or 'out of memory'}"), err=True)
            ctx.exit(1)


@click.group(
    "acron",
    cls=_Commands,
    commands=[fly, shot, film, bench, sample, forecast, climate],
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[COMMAND] [ARGS]...",
)
@click.version_option(__version__, prog_name="acron")
def commands() -> None:
    """Real-time weather for Panda3D.

    With no command, acron runs fly: `acron` opens on a storm, and `acron sunset` on a sunset.
    `acron COMMAND --help` lists a command's options.
    """


def _print_only_bugs(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    """Print tracebacks of bugs only: Panda3D reports all that a task raises, even bad input."""
    if not isinstance(error, AcronError | KeyboardInterrupt):
        sys.__excepthook__(kind, error, traceback)


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Send a Ctrl+C again if Python dropped it in a finaliser, as it may during an import."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def main() -> None:
    """Run the command line, and end the process."""
    sys.excepthook, sys.unraisablehook = _print_only_bugs, _repeat_lost_interrupt
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe may have no code for a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        commands(prog_name="acron")
    except SystemExit as leaving:
        # An ordinary exit would wait for threads that may be seconds from the end of a compile or
        # a kernel, which cannot be interrupted. Every output is complete by now.
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):  # it has been reported
                stream.flush()
        os._exit(int(leaving.code or 0))
