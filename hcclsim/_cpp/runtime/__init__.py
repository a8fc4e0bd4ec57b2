"""Serves a running kernel's calls and scalar accesses."""
