"""Overlays: precipitation particles, lightning, rainbows, the sun, the moon and the stars."""
