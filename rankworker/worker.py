"""The life of a rank's process, from the fork to the exit."""

import atexit
import contextlib
import gc
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

from hcclsim._comm.staging import Staging
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._job import context
from hcclsim._options import Options
from hcclsim._rankworker import failures, stacks
from hcclsim._rankworker.connection import Connection


@dataclass(frozen=True)
class Assignment:
    """What all ranks of a job are given."""

    main: Callable[[], object]
    size: int
    options: Options
    folder: str  # private to the job
    staging: Staging | None

    @property
    def coordinator(self) -> str:
        return f"ipc://{self.folder}/coordinator"


class _WorkerContext(context.RankContext):
    """Findings and launches go to the coordinator, which merges those of all ranks."""

    def __init__(self, options: Options, connection: Connection) -> None:
        super().__init__(options, connection)
        self._connection = connection
        connection.pending_findings = lambda: self.findings.diagnostics() if self.findings else []

    def announce(self, diagnostics: list[Diagnostic]) -> None:
        self._connection.tell("findings", findings=[each._to_dict() for each in diagnostics])

    def record_launch(self, describe: Callable[[], dict[str, Any]]) -> None:
        if self.options.report:
            self._connection.tell("launch", launch=describe())


def work(job: Assignment, rank: int, private: BinaryIO) -> None:
    """`private` is the pipe to the parent process, the only place where pickles are sent."""
    gc.freeze()  # the parent's objects are not this process's to finalise
    atexit._clear()
    number, size = str(rank), str(job.size)
    os.environ.update(RANK=number, LOCAL_RANK=number, RANK_ID=number)
    os.environ.update(WORLD_SIZE=size, LOCAL_WORLD_SIZE=size, RANK_SIZE=size)
    address = f"ipc://{job.folder}/rank-{rank}"
    connection = Connection(rank, job.size, address, job.coordinator, job.staging)
    context.install(_WorkerContext(job.options, connection))

    def reply(kind: str, payload: bytes) -> None:
        pickle.dump((kind, payload), private)
        private.flush()

    if job.options.timeout:
        dump = stacks.dump_path(job.folder, rank)
        stacks.answer_with(lambda sites: reply("stack", pickle.dumps(sites)), connection, dump)
    connection.join()
    process = os.getpid()
    outcome, findings = _run(job.main, rank, lambda result: reply("result", result))
    if os.getpid() != process:  # the job forked, and its child has run to the end too
        return
    if outcome == "finished":
        threading._shutdown()  # type: ignore[attr-defined]
    else:  # say so first, in case an exit handler hangs
        connection.tell("failing", outcome=outcome, findings=[f._to_dict() for f in findings])
    _tidy_up()
    connection.tell("ended")
    # Peers may still send to this rank, and the coordinator must see those messages arrive.
    while not connection.dismissed:
        connection.listen(None)


def _run(
    main: Callable[[], object], rank: int, deliver: Callable[[bytes], None]
) -> tuple[str, list[Diagnostic]]:
    try:
        deliver(_pickled(enter_user_code(main)))
    except SimulationError as error:
        return "broke a rule", error.diagnostics
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            return "crashed", [failures.explain(rank, error)]
    return "finished", []


def enter_user_code(main: Callable[[], object]) -> object:
    """Searches for the user's frames stop at a function of this name."""
    return main()


def _pickled(result: object) -> bytes:
    try:
        return pickle.dumps(result)
    except Exception as error:
        message = f"the result cannot be sent back ({error}); return arrays or plain data"
        raise UsageError(message) from None


def _tidy_up() -> None:
    """What the interpreter does at exit, without the cost of tearing down every module."""
    atexit._run_exitfuncs()
    for file in [each for each in gc.get_objects() if issubclass(type(each), io.IOBase)]:
        with contextlib.suppress(Exception):
            file.flush()
    sys.modules.pop("__main__", None)  # its globals may be files that only finish when closed
    gc.collect()
