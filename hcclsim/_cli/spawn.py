"""`hcclsim launch --spawn`: the script runs once, and starts its ranks with torch's spawn."""

import sys
from collections.abc import Callable

from hcclsim._cli import jobs
from hcclsim._comm.mailbox import Mailbox
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.errors import is_our_bug, print_uncaught
from hcclsim._job import context
from hcclsim._launcher.supervisor import supervise
from hcclsim._launcher.threads import one_thread_each
from hcclsim._options import Options
from hcclsim._rankworker.script import Script
from hcclsim._torch import finder

_DEFAULT_DEVICES = 8


class _RanksFailed(RuntimeError):
    """What spawn raises in the script. The report has already been printed."""


class _Spawner:
    def __init__(
        self, job: list[str], devices: int, nodes: int, options: Options, place: jobs.Place
    ) -> None:
        self._nodes, self._options, self._place = nodes, options, place
        self._again = jobs.command(["--spawn", *job], devices * nodes, options)
        self.calls, self.has_failed = 0, False

    def start_ranks(self, main: Callable[[int], None], count: int) -> None:
        self.calls += 1
        size = self._options.rank_count(count * self._nodes)
        with self._place(size, f".{self.calls}") as placement:
            outcome = supervise(
                lambda: main(context.current().rank % count), size, self._options, placement
            )
        jobs.report(outcome, self._options, self._again)
        if outcome.failed:
            self.has_failed = True
            raise _RanksFailed("the ranks have failed; hcclsim's report is above")


def run_script(
    words: list[str], size: int | None, nodes: int, options: Options, place: jobs.Place
) -> int:
    """`size` only decides how many devices the script sees. Returns the exit status."""
    job, devices = jobs.job_words(words), size // nodes if size else _DEFAULT_DEVICES
    spawner = _Spawner(job, devices, nodes, options, place)
    with one_thread_each():
        finder.offer()
        finder.load()
        from hcclsim._torch import spawning
        from hcclsim._torch.device.indices import set_device_count

        set_device_count(devices)
        spawning.replace_spawn(spawner.start_ranks)
        # The script itself may ask for the chip, or compute a reference on one device.
        context.install(context.RankContext(options, Mailbox()))
        context.disown_children("the script")
        with finder.shared_with_children():
            status = _status_of(job)
    if status is None and not spawner.calls:
        raise UsageError(
            f"{job[0]} never called torch.multiprocessing.spawn; if it expects a process for each "
            "rank, as under torchrun, leave out --spawn"
        )
    return int(bool(status) or spawner.has_failed)


def _status_of(job: list[str]) -> int | None:
    """None if the script has run to its last line."""
    try:
        script = Script.load(job)
    except SyntaxError as error:
        print_uncaught(error)
        return 1
    try:
        script.torch_use.import_early()
        script.execute()
    except _RanksFailed:
        return 1
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            print(ending.code, file=sys.stderr)
        return int(ending.code not in (None, 0))
    except Exception as error:
        if is_our_bug(error):
            raise
        print_uncaught(error)
        return 1
    return None
