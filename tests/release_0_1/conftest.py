"""What release 0.1.0 promised. Nothing in this folder is ever edited or made again."""

from tests.docs.stand_ins import folder, metar_url, screen, tiny_base

__all__ = ["folder", "metar_url", "screen", "tiny_base"]
