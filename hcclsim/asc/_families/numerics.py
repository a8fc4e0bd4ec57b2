"""Saturation, scalar conversions and atomics."""

__all__: list[str] = []
