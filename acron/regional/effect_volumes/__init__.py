"""Effect volumes: shapes inside which a game sets some of the weather."""
