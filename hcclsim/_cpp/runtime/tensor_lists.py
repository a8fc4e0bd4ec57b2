"""The table through which a kernel gets a list of tensors, and which ListTensorDesc reads.

It is made of 64-bit words: the byte offset of the addresses, each tensor's shape, and then each
tensor's address. A shape starts with its number of axes in the low half of a word. The high half
holds the tensor's index, or for the first tensor the length of the list.
"""

from collections.abc import Sequence

import numpy as np

from hcclsim._data.dtypes import Array

_NO_AXES = (0xFFFFFFFF,)  # A scalar's shape still takes one word.


def new_table(shapes: Sequence[tuple[int, ...]]) -> Array:
    """Its last words are left for the addresses."""
    words = []
    for index, shape in enumerate(shapes):
        words += [(index or len(shapes)) << 32 | len(shape), *(shape or _NO_AXES)]
    return np.array([8 * (1 + len(words)), *words, *(0 for _ in shapes)], np.uint64)


def fill_addresses(table: Array, addresses: Sequence[int]) -> None:
    table[len(table) - len(addresses) :] = addresses
