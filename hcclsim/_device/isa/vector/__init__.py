"""Vector instructions whose operands are in UB, as opposed to those that work on registers.

Most rows here have the same shape, of which `duplicate` in fills.py is a short example:

1. The row's body takes an `extent`. forms.py turns it into a count, or a mask, repeats and strides,
   and mask.py resolves those against the mask register.
2. The body checks the types, and calls `locate` (execution.py) for the layout of each operand. A
   layout (operands.py) says where the lanes lie, and loads and stores them with their poison.
3. The body returns a plan, which issues the instruction and computes its lanes. `map_lanes` makes
   that plan for every instruction that works lane by lane.
"""
