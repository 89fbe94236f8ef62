"""Placed cirrus and contrails."""
