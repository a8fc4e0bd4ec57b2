"""High-level calls."""
