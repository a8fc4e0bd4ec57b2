"""Runs Ascend C source: the host's compiler builds it against headers that call the model."""
