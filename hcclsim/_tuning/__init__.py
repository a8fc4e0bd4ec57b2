"""Tuning: the results of a sweep, a benchmark like hccl_test, and profiles fitted to its output."""
