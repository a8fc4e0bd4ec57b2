"""The activations and mathematical functions, which work on each element alone."""
