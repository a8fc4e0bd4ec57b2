"""The ways in which a kernel gets local memory: TPipe with its queues and pools, and without one.

tpipe.py, tque.py and pools.py have the classes that kernels use. The state behind a TPipe is in
allocator.py, and that behind a queue in queues.py.
"""
