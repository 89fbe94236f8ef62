"""Text, cards and widgets that are drawn over the picture."""
