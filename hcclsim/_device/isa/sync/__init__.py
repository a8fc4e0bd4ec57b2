"""Flags, barriers and mutexes."""
