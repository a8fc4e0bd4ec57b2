"""The largest value that an instruction's field of each width can hold."""

UINT8 = 2**8 - 1
UINT15 = 2**15 - 1
UINT16 = 2**16 - 1
UINT32 = 2**32 - 1
UINT40 = 2**40 - 1
