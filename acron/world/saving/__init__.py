"""The file of a saved world."""
