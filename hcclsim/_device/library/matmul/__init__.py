"""Matmul: the org shape gives strides, the single shape extents, and the base shape tiles."""
