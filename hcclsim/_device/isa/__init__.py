"""The instructions: what each call of Ascend C and of the C API checks, computes and costs.

`table/` has the machinery that makes a function an instruction, and is the place to start reading.
The instructions themselves are grouped by family:

    buffers/    TPipe, queues and pools
    copy/       DataCopy and its relatives, and scalar access to memory
    cube/       LoadData, Mmad and Fixpipe
    debugging/  printf, DumpTensor and watchpoints
    register/   the 950's instructions on vector registers
    scalar/     what the scalar unit computes
    sync/       flags, barriers and mutexes
    vector/     vector instructions on operands in UB

`numerics/` has the arithmetic that the families share, and `tensors.py` the classes of operands.
"""
