"""Quantisation, and the two ways back from it."""
