"""Memories, pointers into them, and when a write becomes visible."""
