"""The kinds of row that the panel's pages are made of."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from acron.viewer.ui.form import FormRow
from acron.viewer.ui.widgets import Button, Label, Slider

Choice = TypeVar("Choice")

_LABEL_SHARE = 0.33  # against 1 for the rest of the row


def label(text: str) -> Label:
    return Label(lambda: text, _LABEL_SHARE)


def slider(
    name: str,
    stops: Sequence[float],
    value: Callable[[], float],
    format_value: Callable[[float], str],
    choose: Callable[[float], object],
    preview: Callable[[float], object] | None = None,
) -> FormRow:
    """Its knob rests at the stop that is nearest to the value."""

    def step() -> int:
        now = value()
        return min(range(len(stops)), key=lambda at: abs(stops[at] - now))

    def at_stop(take: Callable[[float], Choice]) -> Callable[[int], Choice]:
        return lambda at: take(stops[at])

    shown = at_stop(preview) if preview else None
    return label(name), Slider(len(stops), step, at_stop(format_value), at_stop(choose), shown)


def buttons(
    name: str,
    choices: Mapping[str, Choice],
    choose: Callable[[Choice], object],
    chosen: Callable[[], object] = object,
) -> FormRow:
    def button(text: str, choice: Choice) -> Button:
        return Button(text, lambda: choose(choice), lambda: chosen() == choice, 1 / len(choices))

    return *([label(name)] if name else []), *(button(*item) for item in choices.items())


def stepper(
    name: str, choices: Sequence[str], chosen: Callable[[], str], choose: Callable[[str], object]
) -> FormRow:
    def turn(steps: int) -> None:
        at = choices.index(chosen()) + steps if chosen() in choices else 0
        choose(choices[at % len(choices)])

    return (
        label(name),
        Button("<", lambda: turn(-1), share=0.15),
        Label(lambda: chosen().replace("_", " ")[:24], 0.7, align=0.5),
        Button(">", lambda: turn(1), share=0.15),
    )
