"""The head-up display: readouts, instruments and messages."""
