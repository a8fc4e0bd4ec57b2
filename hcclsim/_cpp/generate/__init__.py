"""The C++ declarations that are made from the instruction table."""
