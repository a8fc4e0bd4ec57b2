"""hccl_test and its table: a benchmark like it, and profiles fitted to its output."""
