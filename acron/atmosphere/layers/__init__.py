"""Cloud layers: the low deck, single cumulus, and the middle and high sheets."""
