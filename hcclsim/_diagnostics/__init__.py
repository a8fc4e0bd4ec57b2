"""Findings as data, where in the user's source they point, and how they are printed."""
