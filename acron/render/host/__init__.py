"""Integration with the host game's scene graph, cameras and lights."""
