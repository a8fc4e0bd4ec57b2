"""SoftMax and its relatives, which work on each row of a matrix."""
