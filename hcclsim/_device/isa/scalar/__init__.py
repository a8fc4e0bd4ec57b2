"""What the scalar unit computes: counts of bits, conversions, and atomic updates of GM."""
