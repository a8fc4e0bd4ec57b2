"""The instruction table, from which the Python API, its stubs and the C++ headers are made.

An instruction is a name with overloads, which are called forms. A form lists its parameters, and
each parameter has a kind, which knows its type in both languages and how to check an argument.
A row is the source that defines some forms. Usually it is one decorated function:

    @ascendc("Nop", chips=on_950, cpp=Cpp("int count = 1"))
    def nop(call: Call, count: int = 1) -> None:
        call.issue(PipeID.PIPE_S, costs.cycles(call.core.chip, count))

This gives `asc.nop` in Python and `AscendC::Nop` in C++. The decorator (rows.py) reads the kind of
`count` (kinds.py) from its annotation. When a kernel makes the call, the `Instruction`
(instruction.py) chooses a form by the types of the arguments, and the `Form` (forms.py) checks the
arguments and runs the function.
"""
