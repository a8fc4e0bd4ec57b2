"""The high-level calls, such as Gelu, SoftMax and LayerNorm.

The vendor builds each from many vector instructions. Here each is one NumPy formula, and runs in
four steps: it checks its arguments (`Constraints`), starts one operation on PIPE_V (`Work`), reads
its sources, and writes its results. Before it writes, it *spoils* the scratch that the vendor's
code would use: those bytes then count as uninitialised, so a kernel that relies on them is
reported. The size functions in `hcclsim.host` share the formulas for that scratch.
"""
