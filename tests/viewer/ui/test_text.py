import pytest
from panda3d.core import NodePath, TextNode

from acron.viewer.ui.text import font, write


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("Zoë's {0} %s", "Zoë's {0} %s"),
        ("a\x01red\x01b\x02", r"a\x01red\x01b\x02"),  # Panda3D's markup for a style
        ("caf\udce9.toml", r"caf\udce9.toml"),  # a file's name that is not UTF-8
    ],
)
def test_a_users_text_is_set_as_text(given, shown):
    part = NodePath(TextNode("text"))
    assert write(part, given, 15, 0, 0) > 0
    assert part.node().text == shown


def test_unchanged_text_is_not_set_again():
    part, type_set = NodePath(TextNode("text")), []
    for text in ("Wind", "Wind", "Rain"):
        write(part, text, 15, 0, 0)
        type_set.append(part.node().get_internal_geom())
    assert type_set[0] == type_set[1] != type_set[2]


def test_the_font_of_a_size_long_past_is_let_go():
    first = font(11)
    for em in range(12, 30):
        font(em)
    assert font(11) is not first
