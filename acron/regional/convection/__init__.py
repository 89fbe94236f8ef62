"""Thermals and the cumulus that cap them."""
