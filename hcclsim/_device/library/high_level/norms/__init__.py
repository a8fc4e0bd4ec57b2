"""The normalisations, and their gradients."""
