"""Key bindings: the defaults in `config/keys.toml`, with a user's changes."""

import string
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from acron.core.errors import InputError
from acron.core.files import read_table
from acron.core.paths import CONFIG
from acron.core.settings import suggestion

KeyBindings = Mapping[str, tuple[str, ...]]  # for each action, Panda3D's names of its keys

BY_POSITION = "raw-"
MAX_FILE_BYTES = 16 * 1024
_CHARACTERS = frozenset(string.ascii_lowercase + string.digits + "`-=[]\\;',./")
_KEYBOARD = (
    *sorted(_CHARACTERS),
    *(f"f{number}" for number in range(1, 13)),
    *(f"arrow_{way}" for way in ("left", "right", "up", "down")),
    *(side + name for name in ("shift", "control", "alt") for side in "lr"),
    *("space", "tab", "enter", "backspace", "escape", "insert", "delete", "home", "end"),
    *("page_up", "page_down", "pause"),
)
_MOUSE = (*(f"mouse{number}" for number in range(1, 6)), "wheel_up", "wheel_down")


def load_keys(path: Path | None = None) -> KeyBindings:
    """Return the default bindings, overridden by a file's. One `InputError` names every mistake."""
    defaults = read_table(CONFIG / "keys.toml", "key file", MAX_FILE_BYTES)
    given = read_table(path, "key file", MAX_FILE_BYTES) if path else {}
    problems = [
        f"{action}: unknown action; {suggestion(action, defaults)}"
        for action in given
        if action not in defaults
    ]
    keys = {}
    for action, default in defaults.items():
        try:
            keys[action] = _parse_binding(given.get(action, default))
        except InputError as error:
            problems.append(f"{action}: {error}")
    if problems := [*problems, *_clashes(keys)]:
        raise InputError("\n".join(f"{path}: {problem}" for problem in problems))
    return keys


def fit_to_layout(keys: KeyBindings, typed_at: Callable[[str], str]) -> KeyBindings:
    """Adapt bindings to a keyboard that has `typed_at(us_key)` at each position of a US one.

    A character is bound by position if it cannot be typed without Shift or AltGr, or if its key is
    already bound by position. So every action can be reached, and no key has two.
    """
    names = {key for bound in keys.values() for key in bound}
    taken = {key.removeprefix(BY_POSITION) for key in names if key.startswith(BY_POSITION)}
    plain = names & _CHARACTERS
    while lacking := plain - taken - set(map(typed_at, _CHARACTERS - taken)):
        taken |= lacking
    return {
        action: tuple(BY_POSITION + key if key in plain & taken else key for key in bound)
        for action, bound in keys.items()
    }


def _parse_binding(bound: object) -> tuple[str, ...]:
    given = bound if isinstance(bound, list) else [bound]
    names = [name for name in given if isinstance(name, str) and name.strip()]
    if len(names) < len(given):
        raise InputError('should be a key in quotes, such as "j"; a list of them; or [] for none')
    keys = tuple(name.strip().lower() for name in names)
    for key in keys:
        if (name := key.removeprefix(BY_POSITION)) not in _KEYBOARD and key not in _MOUSE:
            raise InputError(f"{key!r} is no key; {suggestion(name, (*_KEYBOARD, *_MOUSE))}")
    return keys


def _clashes(keys: KeyBindings) -> Iterator[str]:
    owners: dict[str, str] = {}
    for action, bound in keys.items():
        for key in (key.removeprefix(BY_POSITION) for key in bound):
            if key in owners:
                yield f"{key!r} is given to both {owners[key]} and {action}; change one, or give []"
            owners[key] = action
