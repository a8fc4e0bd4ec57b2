"""The kinds of value that cross between C++ and the model. Each has four words, a to d."""

from enum import IntEnum, auto


class Tag(IntEnum):
    NONE = 0
    SIGNED = auto()
    UNSIGNED = auto()  # d: the variable that holds it, if a call may change that
    BOOL = auto()
    FLOAT = auto()  # a: the bits of a double
    STORED = auto()  # a: the bits of an 8-bit float; b: its type
    MEMBER = auto()  # a: its number; b: its enum's name
    TYPE = auto()  # a: its name
    TEXT = auto()
    KEY = auto()  # a: the keyword of the next value
    POINTER = auto()  # a: the address; b: the type; d: the variable
    GLOBAL = auto()  # a: the address; b: the type; c: the elements
    LOCAL = auto()  # a: a handle; b: the type; c: the bytes; d: 256 * the address + the position
    OBJECT = auto()  # a: a handle
    REGISTER = auto()  # a: a handle, or 0; b: its kind; d: the variable
    WORDS = auto()  # a: an array of uint64; b: its length
    PER_RANK = auto()  # a: likewise, with one for each rank of the Hccl object in b
    SLICES = auto()  # a: an array of uint16 to fill; b: its length
    RECORD = auto()  # a: a struct of int64; b: its name; c: its fields
    STRUCT = auto()  # a: a Struct's bytes; b: its name
    TILING = auto()  # a: part of a tiling; b: its size
    BUILD = auto()  # the result of calling a, with the c values at b
