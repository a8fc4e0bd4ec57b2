"""A quick way to make a NamedTuple, for the paths that every instruction takes.

`new_tuple(Box, (start, length, 1, 0))` equals `Box(start, length)`, and takes half the time since
it runs no Python code. It needs every field, in order.
"""

new_tuple = tuple.__new__
