"""The high-level mathematics, activations and SoftMax family."""

__all__: list[str] = []
