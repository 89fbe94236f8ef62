"""Users' text, made safe to show."""

import re

# Control characters steer a terminal or Panda3D's typesetter, and surrogates, which stand for the
# bytes of a file's name that are not UTF-8, cannot be encoded.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Escape each character that cannot be shown, except for tabs and newlines."""
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text)
