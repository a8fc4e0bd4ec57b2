"""One device: memories, cores, pipes and their units, all behind one checked access path."""
