"""Each module puts one family of instructions in the table, and lists its public types."""
