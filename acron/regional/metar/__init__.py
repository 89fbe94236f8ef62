"""METAR reports: fetching, parsing, and turning them into a time series of weather."""
