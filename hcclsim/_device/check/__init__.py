"""What the accesses mean: races, uninitialised data and waits. It changes no result."""
