"""Gives each rank one BLAS thread, since the ranks already fill the host's cores."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Processes that are forked inside it have one thread, unless the user has chosen a number."""
    if any(map(os.environ.get, _VARIABLES)):
        yield
        return
    # NumPy has read the variables by now, so they only reach libraries that a rank loads itself.
    os.environ.update(dict.fromkeys(_VARIABLES, "1"))
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        for variable in _VARIABLES:
            del os.environ[variable]


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """The search takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()
