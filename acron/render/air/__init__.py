"""The inputs of aerial perspective: haze, fog, rain and effect volumes."""
