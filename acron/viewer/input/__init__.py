"""Key bindings, and what the keyboard and the mouse do."""
