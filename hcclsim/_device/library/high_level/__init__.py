"""The high-level calls. Each is one NumPy formula, with what it reads, writes and spoils."""
