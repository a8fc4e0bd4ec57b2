"""The cube level: loads into L0A and L0B, Mmad, and Fixpipe.

Data moves from GM to L1 on MTE2, on to L0A, L0B and the bias table on MTE1, is multiplied into L0C
on M, and leaves on FIX. Every memory holds the bytes that hardware would, in fractals.
"""
