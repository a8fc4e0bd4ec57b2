"""The report of a job that ran past --timeout."""

import pickle
from collections.abc import Sequence
from dataclasses import replace

from hcclsim._diagnostics.diagnostic import Diagnostic, Site
from hcclsim._diagnostics.wording import rank_list
from hcclsim._launcher.process import RankProcess
from hcclsim._rankworker import stacks
from hcclsim._rules.job import TIMEOUT


def timeout_report(seconds: float, running: Sequence[RankProcess], folder: str) -> Diagnostic:
    """Ranks that stand at the same place share one entry."""
    ranks_by_site: dict[Site, list[int]] = {}
    silent = []
    for process in running:
        reply = process.replies().get("stack")
        dump = stacks.dump_path(folder, process.rank)
        sites = pickle.loads(reply) if reply else stacks.read_dump(dump)
        for at in sites:
            ranks_by_site.setdefault(at, []).append(process.rank)
        if not sites:
            silent.append(process.rank)
    ordered = sorted(ranks_by_site, key=lambda at: at.note.startswith("waiting"))
    message = f"the job is still running after {seconds:g} s"
    return Diagnostic(
        TIMEOUT.name,
        "error",
        f"{message}; {rank_list(silent)} gave no stack" if silent else message,
        rank=ranks_by_site[ordered[0]][0] if ordered else None,
        sites=tuple(
            replace(at, note=f"{rank_list(ranks_by_site[at])}: {at.note}") for at in ordered
        ),
        hint="look for a loop that cannot end, or raise the timeout",
        ranks=tuple(process.rank for process in running),
    )
