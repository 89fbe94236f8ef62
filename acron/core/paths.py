"""The folders of bundled data: inside the package in a wheel, and beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_DATA = _PACKAGE if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent

SHADERS = _DATA / "shaders"
ASSETS = _DATA / "assets"
CONFIG = _DATA / "config"
