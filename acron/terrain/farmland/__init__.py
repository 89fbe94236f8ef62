"""The generated farmland: its relief, fields and roads."""
