"""Lets the launcher ask a rank where it is, when --timeout expires."""

import faulthandler
import re
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType

from hcclsim._comm.mailbox import Mailbox
from hcclsim._diagnostics.diagnostic import Site, site
from hcclsim._diagnostics.source import STACK_SIGNAL, is_ours, is_users, source_of
from hcclsim._rankworker import other_threads

_DEPTH = 12
# In these functions of ours, a rank waits for a program that it has started.
_DELEGATED = {"build": "compiling C++", "HostProcess.ask": "running the operator's host code"}


def dump_path(folder: str, rank: int) -> Path:
    return Path(folder, f"stack-{rank}")


def answer_with(reply: Callable[[list[Site]], None], mailbox: Mailbox, dump: Path) -> None:
    def handler(number: int, frame: FrameType | None) -> None:
        waiters = [waiter for waiter in mailbox.wait_state().waiters if not waiter.idle]
        # A daemon thread cannot be what keeps the job running.
        threads = [each.ident for each in other_threads.of_the_job() if not each.daemon]
        frames = [frame, *(top for ident, top in sys._current_frames().items() if ident in threads)]
        sites = [at for at in map(_running_site, frames) if at]
        waits = {w.site: f"waiting in {w.call}" for w in waiters}
        reply(sites + [Site(at.file, at.line, note, at.callers) for at, note in waits.items()])

    signal.signal(STACK_SIGNAL, handler)
    # Python handlers do not run during a long native call, but faulthandler does.
    faulthandler.register(STACK_SIGNAL, dump.open("w"), all_threads=False, chain=True)


def _running_site(frame: FrameType | None) -> Site | None:
    """Where the thread with this innermost frame is. None if it waits for other ranks."""
    ours = {
        each.f_code.co_qualname: each
        for each, _ in traceback.walk_stack(frame)
        if is_ours(each.f_code.co_filename)
    }
    if any(name.endswith(".listen") for name in ours):
        return None
    delegated = ((ours[name], note) for name, note in _DELEGATED.items() if name in ours)
    frame, activity = next(delegated, (frame, "running"))
    source = source_of(frame)
    return site(source, activity) if source else None


def read_dump(dump: Path) -> list[Site]:
    text = dump.read_text(errors="replace") if dump.exists() else ""
    frames = re.findall(r'File "(.*)", line (\d+) in (\S+)', text)
    calls = []
    for file, line, function in frames:
        if function == "enter_user_code":
            break
        if is_users(file):
            calls.append((file, int(line)))
    return [Site(*calls[0], "inside a long native call", tuple(calls[1:_DEPTH]))] if calls else []
