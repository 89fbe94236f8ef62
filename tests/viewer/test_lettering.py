import pytest
from panda3d.core import NodePath, TextNode

from acron.viewer.lettering import write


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
