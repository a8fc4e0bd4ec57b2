"""What a rank tells the coordinator about itself when it reports its message counts."""

from enum import StrEnum


class RankState(StrEnum):
    # It waits for other ranks. A deadlock is proved only among ranks that are in this state.
    BLOCKED = "blocked"
    # One thread waits for other ranks, but another of the job's threads may yet act.
    BLOCKED_ON_ONE_THREAD = "blocked on one thread"
    # It runs the job's script. No round or token is granted in a launch that it has yet to start.
    HOST_CODE = "host code"
    # It is in host code but uses no CPU, as in another library's barrier, so it holds nobody up.
    ASLEEP = "asleep"
