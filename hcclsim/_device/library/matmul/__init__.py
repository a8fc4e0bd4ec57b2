"""The Matmul library. docs/matmul.md defines its terms: block, tile, pass and direct path.

The calls in `hcclsim.asc.Matmul` reach one of two objects with the same methods. On the direct
path it is a `Cube`, which holds the shapes and operands, and computes. In a mixed kernel it is a
`CubeClient` (kfc.py), which stages a vector core's settings, and drives a `Cube` of its own at each
message. `Geometry` says where each element lies, `Datapath` reads and writes the memory, and
`PassClock` predicts the time.
"""
