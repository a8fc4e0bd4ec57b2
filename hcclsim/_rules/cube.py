"""The cube level."""
