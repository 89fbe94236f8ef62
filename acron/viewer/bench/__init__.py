"""`acron bench`: frame times and image error along fixed routes."""
