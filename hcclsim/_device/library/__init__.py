"""Calls that the vendor builds from instructions, such as Matmul."""
