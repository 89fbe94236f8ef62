import pytest

from acron.core.errors import InputError
from acron.viewer.hud.key_help import KeyHelp
from acron.viewer.input.keys import fit_to_layout, load_keys


@pytest.fixture
def load(tmp_path):
    def load_(text, encoding="utf-8"):
        (tmp_path / "keys.toml").write_text(text, encoding)
        return load_keys(tmp_path / "keys.toml")

    return load_


def meanings(key_help):
    left, right = key_help.columns(["storm", "fair"])
    return {meaning: keys for keys, meaning in left + right}


def test_a_file_changes_only_what_it_names_and_the_help_follows(load):
    keys = load('rain = "R"\r\nmute = []\r\nscenarios = ["f3", "page_up"]\r\n', "utf-8-sig")
    assert keys == {**load_keys(), "rain": ("r",), "mute": (), "scenarios": ("f3", "page_up")}
    shown = meanings(KeyHelp(keys))
    assert (shown["rain on or off"], shown["rain as planned"]) == ("R", "Shift+R")
    assert (shown["storm"], shown["fair"]) == ("F3", "Page up")
    assert "sound off or on" not in shown


def test_the_help_names_the_keys_of_this_keyboard():
    azerty = {"w": "z", "a": "q", "q": "a"}
    assert "Z Q S D to fly" in KeyHelp(load_keys(), lambda key: azerty.get(key, key)).welcome()


US = "1234567890-qwertyuiop[]asdfghjkl;'zxcvbnm,./"
LAYOUTS = {  # what is typed at each of those places, with no Shift
    "US": US,
    "German": "1234567890ßqwertzuiopü+asdfghjklöäyxcvbnm,.-",
    "French": "&é\"'(-è_çà)azertyuiop^$qsdfghjklmùwxcvbn,;:!",
    "Dvorak": "1234567890[',.pyfgcrl/=aoeuidhtns-;qjkxbmwvz",
    "Russian": "1234567890-йцукенгшщзхъфывапролджэячсмитьбю.",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_on_any_keyboard_each_key_can_be_pressed_alone(name):
    typed = dict(zip(US, LAYOUTS[name], strict=True))
    keys = fit_to_layout(load_keys(), lambda place: typed.get(place, "none"))
    heard = [{f"raw-{place}", letter} for place, letter in typed.items()]
    bound = {key for some in keys.values() for key in some if len(key.removeprefix("raw-")) == 1}
    assert sorted(key for events in heard for key in events & bound) == sorted(bound)
    assert max(len(events & bound) for events in heard) == 1
    assert (keys == load_keys()) == (name == "US")
    assert keys["map"] == (("raw-m",) if name == "Russian" else ("m",))


@pytest.mark.parametrize("action", load_keys())
def test_the_help_leaves_no_action_out(load, action):
    left, right = KeyHelp(load(f'{action} = "f7"')).columns(["storm"])
    assert any("F7" in keys for keys, _ in left + right)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('rian = "r"', "rian: unknown action; did you mean rain?"),
        ('quit = "esc"', "quit: 'esc' is no key; did you mean escape?"),
        ('rain = "raw-mouse2"', "rain: 'raw-mouse2' is no key"),
        ("scenarios = [1, 2]", "scenarios: should be a key in quotes"),
        ('rain = "m"', "'m' is given to both rain and map"),
        ('rain = "w"', "'w' is given to both forward and rain"),
        ("rain = r", "not valid TOML"),
        ("#" * 20_000, "at most 16 KiB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(load, text, complaint):
    with pytest.raises(InputError, match=r"keys\.toml") as refusal:
        load(text)
    assert complaint in str(refusal.value)
