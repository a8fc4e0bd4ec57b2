"""The high-level reductions, normalisations, quantisation and changes of shape."""

__all__: list[str] = []
