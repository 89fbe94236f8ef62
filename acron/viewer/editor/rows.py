"""The kinds of row on the editor's pages: sliders, buttons and steppers."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from acron.viewer.ui.form import FormRow
from acron.viewer.ui.widgets import Button, Label, Slider

Choice = TypeVar("Choice")

_LABEL_SHARE = 0.33  # against 1 for the rest of the row


def label(text: str) -> Label:
    return Label(lambda: text, share=_LABEL_SHARE)


def slider(
    name: str,
    stops: Sequence[float],
    value: Callable[[], float],
    format_value: Callable[[float], str],
    choose: Callable[[float], object],
    preview: Callable[[float], object] | None = None,
) -> FormRow:
    """Return a row with a slider over `stops`, whose knob is at the stop nearest to `value()`."""

    def step() -> int:
        now = value()
        return min(range(len(stops)), key=lambda at: abs(stops[at] - now))

    def at_stop(take: Callable[[float], Choice]) -> Callable[[int], Choice]:
        return lambda at: take(stops[at])

    shown = at_stop(preview) if preview else None
    return label(name), Slider(
        steps=len(stops),
        step=step,
        format_value=at_stop(format_value),
        choose=at_stop(choose),
        preview=shown,
    )


def buttons(
    name: str,
    choices: Mapping[str, Choice],
    choose: Callable[[Choice], object],
    chosen: Callable[[], object] = object,
) -> FormRow:
    """Return a row with a button for each choice. The one equal to `chosen()` is highlighted."""

    def button(text: str, choice: Choice) -> Button:
        return Button(
            text,
            press=lambda: choose(choice),
            is_chosen=lambda: chosen() == choice,
            share=1 / len(choices),
        )

    return *([label(name)] if name else []), *(button(*item) for item in choices.items())


def stepper(
    name: str, choices: Sequence[str], chosen: Callable[[], str], choose: Callable[[str], object]
) -> FormRow:
    """Return a row that steps through `choices` with two arrow buttons."""

    def turn(steps: int) -> None:
        at = choices.index(chosen()) + steps if chosen() in choices else 0
        choose(choices[at % len(choices)])

    return (
        label(name),
        Button("<", press=lambda: turn(-1), share=0.15),
        Label(lambda: chosen().replace("_", " ")[:24], share=0.7, align=0.5),
        Button(">", press=lambda: turn(1), share=0.15),
    )
