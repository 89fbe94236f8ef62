"""Screenshots and films, and the comparison of pictures."""
