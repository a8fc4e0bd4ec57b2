"""Reductions along an axis, and CumSum."""
