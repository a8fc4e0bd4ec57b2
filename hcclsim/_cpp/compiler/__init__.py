"""Turns a source into a library: the rewrite, the host's compiler and the cache."""
