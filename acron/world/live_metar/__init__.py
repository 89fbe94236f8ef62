"""Live METAR in a running world: the reports that it keeps, and the polling for new ones."""
