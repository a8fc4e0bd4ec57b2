"""Scheduling, virtual time and happens-before. Nothing here knows about Ascend."""
