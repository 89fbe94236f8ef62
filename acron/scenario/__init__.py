"""The scenario's schema, and its TOML files."""
