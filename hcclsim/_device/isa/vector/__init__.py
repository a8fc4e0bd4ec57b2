"""Vector instructions whose operands are in UB, as opposed to those that work on registers."""
