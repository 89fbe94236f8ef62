"""Finding the ground among a host scene's triangles."""
