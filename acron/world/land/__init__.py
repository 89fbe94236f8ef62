"""The land's own state: precipitation swaths, the rain gauge, the river and the frost."""
