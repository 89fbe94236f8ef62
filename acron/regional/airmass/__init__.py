"""Air masses and fronts, as a moving lattice of weather tiles."""
