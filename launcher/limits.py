"""Makes sure that a job will not run out of file descriptors, which libzmq answers by aborting."""

import os
import resource

from hcclsim._data.usage import UsageError

# The launcher needs three pipes and a socket per rank, and a rank needs three per peer.
_PER_RANK = 4
_SPARE = 48


def reserve_descriptors(ranks: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = len(os.listdir("/proc/self/fd")) + _SPARE + _PER_RANK * ranks
    if needed > hard != resource.RLIM_INFINITY:
        raise UsageError(
            f"{ranks} ranks need {needed} file descriptors, but the limit is {hard}; "
            f"raise it with `ulimit -n {needed}`, or use fewer ranks"
        )
    if needed > soft != resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def use_all_descriptors() -> None:
    """The service needs one for each node of each job."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
