"""The scenario editor, which the Tab key opens."""
