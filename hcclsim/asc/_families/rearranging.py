"""Reductions, gathers, transposes, sorting, and the copies that rearrange."""

__all__: list[str] = []
