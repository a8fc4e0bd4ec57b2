"""Copies, atomics and scalar access."""
