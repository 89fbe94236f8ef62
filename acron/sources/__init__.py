"""Weather sources. This is the only package that knows how one differs from another."""
