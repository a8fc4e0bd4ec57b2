"""Masks, element-wise calls, casts, comparisons and fills."""

__all__: list[str] = []
