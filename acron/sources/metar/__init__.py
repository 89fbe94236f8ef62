"""The source that plays METAR reports, of one station or of several."""
