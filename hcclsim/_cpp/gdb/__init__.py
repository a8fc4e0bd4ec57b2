"""What runs inside gdb, in its own Python: that may be 3.8, and has no NumPy."""
