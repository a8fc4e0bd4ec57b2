"""The ranks of a benchmark, and how their collectives are carried out."""

from functools import lru_cache

from hcclsim._data.chips import Chip
from hcclsim._data.rank_table import Cluster
from hcclsim._data.usage import UsageError, integer
from hcclsim._network.environment import read_settings
from hcclsim._network.fabric import Fabric, Route, kernel_algorithms
from hcclsim._network.schedules import Pattern, algorithms, schedule
from hcclsim._tuning.hccl_test import MAX_RANKS


class BenchmarkFabric(Fabric):
    """By default it behaves as the fabric of host collectives, which hccl_test measures."""

    def __init__(
        self,
        chip: Chip,
        ranks: int,
        ranks_per_server: int | None = None,
        algorithm: str | None = None,
        in_kernel: bool = False,
    ) -> None:
        ranks = integer(ranks, "the number of ranks", 1, MAX_RANKS)
        most = chip._timing.layout.ranks_per_server
        width = most if ranks_per_server is None else ranks_per_server
        integer(width, f"-p, the ranks in each server of the {chip.name},", 1, most)
        cluster = None if width == most else _servers(ranks, width)
        super().__init__(chip, range(ranks), cluster, read_settings())
        self._algorithm, self._in_kernel = algorithm, in_kernel

    def host_route(self, pattern: Pattern, nbytes: int, operation: str = "") -> Route:
        algorithm = None if self._algorithm is None else _algorithm_named(self._algorithm, pattern)
        if self._in_kernel:
            usual = kernel_algorithms(self.chip, pattern)[0]
            route = self.kernel_route(pattern, algorithm or usual, nbytes)
            is_too_wide = self.size > self.chip._hccl.max_ranks
            return route._replace(is_what_if=route.is_what_if or is_too_wide)
        route = super().host_route(pattern, nbytes, operation)
        if algorithm is None or algorithm == route.plan.algorithm:
            return route
        return Route(
            schedule(pattern, algorithm, self.size),
            "host_engine",
            nbytes,
            is_default=False,
            is_what_if=True,
        )


@lru_cache(maxsize=64)
def _servers(ranks: int, width: int) -> Cluster:
    return Cluster("", tuple(rank // width for rank in range(ranks)))


def _algorithm_named(name: str, pattern: Pattern) -> str:
    known = {each.lower(): each for each in algorithms(pattern)}
    if (plain := name.lower().replace("rhd", "h-d_r")) not in known:
        raise UsageError(
            f"--algorithm for {pattern} is one of {', '.join(known.values())}, not {name!r}; "
            "HCCL_ALGO picks the one between servers"
        )
    return known[plain]
