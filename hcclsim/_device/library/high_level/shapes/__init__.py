"""Calls that move or make elements without arithmetic on them, such as Broadcast and Pad."""
