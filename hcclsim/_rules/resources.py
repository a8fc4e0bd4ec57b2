"""Pools, groups and shapes."""
