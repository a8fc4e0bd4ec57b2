"""Starts and supervises the ranks of a job, and coordinates them."""
