"""Hourly records as a weather source: EPW, TMY3, and Open-Meteo's JSON and CSV."""
