"""What crosses between C++ and the model. The headers get both enums from here."""

from enum import IntEnum, auto


class Target(IntEnum):
    """What the name of a request names."""

    INSTRUCTION = 0  # A row of the table.
    CLASS = auto()  # A class of hcclsim.asc to construct, or a function there that is no row.
    SERVICE = auto()  # A method of the core's session.


class Tag(IntEnum):
    """The kind of a value. Each comment says what its fields word, type, size and place hold."""

    NONE = 0
    SIGNED = auto()
    UNSIGNED = auto()  # place: the variable that holds it, if a call may change that
    BOOL = auto()
    FLOAT = auto()  # word: the bits of a double
    STORED = auto()  # word: the bits of an 8-bit float; type
    MEMBER = auto()  # word: its number; type: its enum's name
    TYPE = auto()  # It has only a type.
    TEXT = auto()  # word: the address of a literal
    POINTER = auto()  # word: the address; type; place: the variable
    GLOBAL = auto()  # word: the address; type; size: the elements
    LOCAL = auto()  # word: a handle; type; size: the bytes; place: 256 * address + position
    OBJECT = auto()  # word: a handle
    REGISTER = auto()  # word: a handle, or 0; type: its kind; place: the variable
    BITS = auto()  # word: the low 64 bits of a mask; size: the high ones
    PER_RANK = auto()  # word: an array of uint64, one for each rank; place: the Hccl's handle
    SLICES = auto()  # word: an array of uint16 to fill; size: its length
    STRUCT = auto()  # word: the address of a Struct's bytes; type: its name
    TILING = auto()  # word: the address of part of a tiling; size: its bytes
    MADE = auto()  # size: how many of the next values are its fields; type: its class
