"""Clouds that a scenario's `[[clouds]]` or `World.place_clouds` puts in place."""
