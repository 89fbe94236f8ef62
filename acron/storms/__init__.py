"""Storm cells: their settings, life cycle, cloud, draughts, lightning and surface effects."""
