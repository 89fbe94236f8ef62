"""The text of the key help that F1 shows."""

from collections.abc import Callable, Sequence

from acron.viewer.input.keys import BY_POSITION, KeyBindings
from acron.viewer.view import Rows

_KEY_NAMES = {
    "escape": "Esc",
    "lshift": "Shift",
    "rshift": "Shift",
    "mouse1": "Left button",
    "mouse2": "Middle button",
    "mouse3": "Right button",
}
_GROUP_NAMES = {
    "Up  Left  Down  Right": "Arrows",
    "Wheel up  Wheel down": "Wheel",
    "Left button  Right button": "Drag",
}
_FLYING_AND_WEATHER = {
    "drag": "look around",
    "look_up look_left look_down look_right": "turn the view",
    "forward left back right": "fly; or bank, and set the speed",
    "down up": "down, up",
    "boost": "boost",
    "fly_faster fly_slower": "flying speed",
    "glider": "glider on or off",
    "panel": "design the weather",
    "rain": "rain on or off",
    "boost+rain": "rain as planned",
    "clock_slower clock_faster": "clock slower, faster",
    "pause": "pause the clock",
    "save_world load_world": "save, load the world",
    "map": "map: middle, near, far, off",
    "effects more_effects": "effects, and their next page",
    "flashes": "lightning flashes off or on",
    "mute": "sound off or on",
}
_WINDOW = {
    "debug_view": "debug views",
    "screenshot": "save a screenshot",
    "readout": "hide the readout",
    "help": "hide these keys",
    "quit": "quit",
}


class KeyHelp:
    """The bindings in words. `key_label` gives this keyboard's label for a US key's position."""

    def __init__(self, keys: KeyBindings, key_label: Callable[[str], str] = str) -> None:
        self._keys, self._key_label = keys, key_label

    def name(self, actions: str) -> str:
        """Return the keys of one action, or of several with spaces between; "" if unbound."""
        bound = (key for action in actions.split() for key in self._keys[action])
        names = "  ".join(dict.fromkeys(map(self._display_name, bound)))
        return _GROUP_NAMES.get(names, names)

    def columns(self, scenario_names: Sequence[str]) -> tuple[Rows, Rows]:
        keys = map(self._display_name, self._keys["scenarios"])
        scenarios = zip(keys, scenario_names, strict=False)
        return self._rows(_FLYING_AND_WEATHER), [*scenarios, *self._rows(_WINDOW)]

    def welcome(self) -> str:
        hints = {"drag": "to look", "forward left back right": "to fly", "panel": "for weather"}
        rows = self._rows(hints | {"help": "for all keys"})
        return ", ".join(f"{' '.join(keys.split())} {hint}" for keys, hint in rows)

    def _rows(self, meanings: dict[str, str]) -> Rows:
        chords = (([*map(self.name, held.split("+"))], what) for held, what in meanings.items())
        return [("+".join(chord), meaning) for chord, meaning in chords if all(chord)]

    def _display_name(self, key: str) -> str:
        if key.startswith(BY_POSITION):
            key = self._key_label(key.removeprefix(BY_POSITION))
        words = key.removeprefix("arrow_").replace("_", " ").strip()
        return _KEY_NAMES.get(key) or words.capitalize() or key
