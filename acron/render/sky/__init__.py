"""Atmospheric scattering, its look-up tables (LUTs), lighting and exposure."""
