"""The instruction table, from which the Python API, its stubs and the C++ headers are made.

An instruction is a name with overloads, which are called forms. A form lists its parameters, and
each parameter has a kind, which knows its type in both languages and how to check an argument.
"""
