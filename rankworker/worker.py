"""The life of a rank's process, from the fork to the exit."""

import atexit
import contextlib
import ctypes
import gc
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from hcclsim._comm.secret import Secret
from hcclsim._comm.staging import Staging
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._job import context
from hcclsim._job.async_calls import wait_for_all
from hcclsim._options import RANK_VARIABLES, Options
from hcclsim._rankworker import breakpoints, failures, line_coverage, other_threads, stacks
from hcclsim._rankworker.connection import Connection
from hcclsim._records.collection import PART_BYTES
from hcclsim._records.progress_counter import ProgressCounter
from hcclsim._records.segments import MAX_SPANS, Mark, TraceSegment
from hcclsim._torch import finder

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # glibc's mallopt parameters


class Network(NamedTuple):
    """The network settings of a job that has several nodes."""

    listen: str | None  # None if they are all on this host
    secret: Secret | None
    local_rank: tuple[int, int] | None  # rank and size on this host, if not those within the node


@dataclass(frozen=True)
class Assignment:
    """What all ranks of one node are given."""

    main: Callable[[], object]
    size: int
    ranks: range
    options: Options
    folder: str  # private to the job
    staging: Staging | None
    network: Network | None
    progress_counters: Mapping[int, ProgressCounter]
    debugger: breakpoints.DebuggerState | None

    @property
    def coordinator(self) -> str:
        return f"ipc://{self.folder}/coordinator"


class _WorkerContext(context.RankContext):
    """Findings and launches go to the coordinator, which merges those of all ranks."""

    def __init__(self, job: Assignment, connection: Connection) -> None:
        super().__init__(job.options, connection)
        self.clock.progress_counter = job.progress_counters[self.rank]
        self.job_folder = job.folder
        self._connection = connection
        connection.pending_findings = self.pending_findings

    def announce(self, diagnostics: list[Diagnostic]) -> None:
        with self._connection.attended():
            self._connection.tell("findings", findings=[each._to_dict() for each in diagnostics])

    def record_launch(self, describe: Callable[[], dict[str, Any]]) -> None:
        if "launch" in self._connection.wants:
            self._connection.tell("launch", launch=describe())

    def record_spans(self) -> None:
        if "timeline" in self._connection.wants:
            self.clock.record(MAX_SPANS // self.mailbox.size, self._publish)

    def _publish(self, record: TraceSegment | Mark) -> None:
        packed = record.pack()
        for start in range(0, len(packed), PART_BYTES):
            self._connection.tell("timeline", part=packed[start : start + PART_BYTES])


def work(job: Assignment, rank: int, private: BinaryIO) -> None:
    """`private` is the pipe to the parent process, the only place where pickles are sent."""
    gc.freeze()  # The parent's objects are not this process's to finalise.
    atexit._clear()
    save_coverage = line_coverage.start(job.folder, rank)
    listen, secret, local = job.network or (None, None, None)
    local_rank, local_size = local or (job.ranks.index(rank), len(job.ranks))
    numbers = rank, rank, local_rank, job.size, job.size, local_size
    os.environ.update(zip(RANK_VARIABLES, map(str, numbers), strict=True))
    if job.options.rank_table:
        os.environ["RANK_TABLE_FILE"] = os.path.abspath(job.options.rank_table.path)
    _keep_freed_memory()
    address = listen or f"ipc://{job.folder}/rank-{rank}"
    connection = Connection(rank, job.size, address, job.coordinator, job.staging, secret)
    here = _WorkerContext(job, connection)
    context.install(here)
    context.disown_children(f"rank {rank}")
    finder.enter_rank(job.folder)

    def reply(kind: str, payload: bytes) -> None:
        pickle.dump((kind, payload), private)
        private.flush()

    if job.options.timeout:
        dump = stacks.dump_path(job.folder, rank)
        stacks.answer_with(lambda sites: reply("stack", pickle.dumps(sites)), connection, dump)
    if (debugger := job.debugger) and rank == job.options.debug:
        connection.last_prompt = lambda: debugger.last_prompt
    breakpoints.prepare(job.options, rank)
    other_threads.report_errors(
        lambda error: connection.tell_failure(failures.failure_of(rank, error))
    )
    connection.join()
    here.record_spans()
    process = os.getpid()
    failure = _run(job.main, rank, lambda result: reply("result", result))
    if os.getpid() != process:  # The job forked, and this is its child reaching the end too.
        return
    if failure:  # Say so first, in case an exit handler hangs.
        connection.tell_failure(failure)
    _tidy_up()
    if connection.is_busy and not failure:
        connection.tell_failure(failures.unfinished_call(rank))
    save_coverage()
    with connection.attended():
        connection.tell("totals", totals=vars(here.clock.totals))
        connection.tell("ended")
        # Peers may still send to this rank, and the coordinator must see those messages arrive.
        while not connection.dismissed:
            connection.listen(None)


def _keep_freed_memory() -> None:
    """Stop glibc returning freed memory, since faulting in fresh pages costs more than copying."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def _run(
    main: Callable[[], object], rank: int, deliver: Callable[[bytes], None]
) -> failures.Failure | None:
    try:
        deliver(_pickled(_run_to_end(main)))
    except BaseException as error:
        if not _is_clean_exit(error):
            return failures.failure_of(rank, error)
    return None


def _is_clean_exit(error: BaseException) -> bool:
    return isinstance(error, SystemExit) and error.code in (None, 0)


def _run_to_end(main: Callable[[], object]) -> object:
    """Also wait for the job's threads, and then for the asynchronous calls that are left."""

    def finish() -> None:
        threading._shutdown()  # type: ignore[attr-defined]
        wait_for_all(context.current())

    try:
        result = enter_user_code(main)
    except SystemExit as error:
        if _is_clean_exit(error):
            enter_user_code(finish)
        raise
    enter_user_code(finish)
    return result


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
    # Its globals may be files that are complete only once closed.
    sys.modules.pop("__main__", None)
    gc.collect()
