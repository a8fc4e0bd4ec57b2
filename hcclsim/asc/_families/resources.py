"""Buffer pools, synchronisation between cores, shapes and debugging."""

__all__: list[str] = []
