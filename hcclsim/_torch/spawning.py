"""torch.multiprocessing.spawn, for scripts that start their own ranks."""

import multiprocessing.spawn
import multiprocessing.util
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import torch
import torch.multiprocessing

from hcclsim._data.usage import UsageError, integer
from hcclsim._options import MAX_RANKS, RANK_VARIABLES

# Runs a function on so many ranks of this host. It is given each rank's number among them.
StartRanks = Callable[[Callable[[int], None], int], None]


def replace_spawn(start_ranks: StartRanks) -> None:
    def start_processes(
        fn: Callable[..., object],
        args: Sequence[Any] = (),
        nprocs: int = 1,
        join: bool = True,
        daemon: bool = False,
        start_method: str = "spawn",
        numa_options: object = None,
    ) -> None:
        if not join:
            raise UsageError("hcclsim cannot run ranks beside the script; spawn with join=True")
        count = integer(nprocs, "nprocs", 1, MAX_RANKS)
        start_ranks(_as_child(fn, args, imports_again=start_method != "fork"), count)

    # The attribute `spawn` is the function, which hides the module.
    for module in (torch.multiprocessing, sys.modules["torch.multiprocessing.spawn"]):
        vars(module).update(spawn=start_processes, start_processes=start_processes)


def refuse_in_rank(main: Callable[[int], None], count: int) -> None:
    raise UsageError(
        "this process is already a rank, so what it spawns would be none; run a script that starts "
        'its own ranks with `hcclsim launch --spawn`, under `if __name__ == "__main__":`'
    )


def _as_child(
    fn: Callable[..., object], args: Sequence[Any], imports_again: bool
) -> Callable[[int], None]:
    """Ranks are forks, so this makes one look like the new interpreter that spawn would start."""
    inherited = {name: os.environ.get(name) for name in RANK_VARIABLES}
    script = getattr(sys.modules["__main__"], "__file__", None)
    find_function = partial(pickle.loads, pickle.dumps(fn)) if imports_again else lambda: fn
    for each in args:
        if isinstance(each, torch.Tensor) and each.device.type == "cpu":
            each.share_memory_()

    def main(index: int) -> None:
        # Such scripts read RANK and WORLD_SIZE as the node's number and the number of nodes, so
        # the variables get back the values that the script started with.
        for name, value in inherited.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        torch.set_num_threads(1)  # OpenMP's threads do not survive a fork.
        multiprocessing.util._run_after_forkers()  # type: ignore[attr-defined]
        if imports_again and script:
            np.random.seed()
            torch.seed()
            sys.modules["__main__"] = ModuleType("__main__")
            multiprocessing.spawn.import_main_path(script)
        find_function()(index, *args)
        multiprocessing.util._exit_function()  # type: ignore[attr-defined]  # It flushes queues.

    return main
