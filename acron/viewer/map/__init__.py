"""The weather map that the M key shows."""
