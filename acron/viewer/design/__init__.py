"""The panel that Tab opens, to design weather and save it as a scenario."""
