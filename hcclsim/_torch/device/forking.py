"""Lets a process that has run torch's operators fork its ranks."""

import ctypes
import os

import torch

_OMP_PAUSE_SOFT = 1


def prepare() -> None:
    """OpenMP's threads do not survive a fork, and a child would wait for them for ever."""
    end_threads = getattr(ctypes.CDLL(None), "omp_pause_resource_all", None)
    if end_threads:
        os.register_at_fork(before=lambda: end_threads(_OMP_PAUSE_SOFT))
    else:
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
