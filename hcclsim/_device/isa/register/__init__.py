"""The 950's register unit: vector functions, their hardware loops and their view of UB.

A vector function runs one instruction at a time, with every check. `function` holds the state of
one run. Each call site in it is a *step*, and each register's storage is a *cell* (see `step`).
Instructions compute with `values`, `across` and `casts`, and reach UB only through the `port`,
which has `ordering` check their accesses against each other.

Two shortcuts give the same results sooner, by replaying a *trace* of instructions that have run.
`loop_batching` runs the middle iterations of a loop at once, and `plans` repeats a whole function
without running its code. Either gives up by raising `CannotBatch`, before it has stored anything.

`rows` defines the instructions of the C API. `micro_api` maps the C++ API onto the same overloads.
"""
