"""Readers of a user's height maps and land cover maps."""
