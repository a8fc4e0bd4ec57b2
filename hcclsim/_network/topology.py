"""Where a group's ranks sit, and so which link joins any two of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count

import numpy as np

from hcclsim._data.chips import Layout
from hcclsim._data.rank_table import Cluster
from hcclsim._network.algorithms import Ranks
from hcclsim._network.schedules import Grid

LINKS = ("die_link", "server_link", "network_link")  # as a profile names them
DIE, SERVER, NETWORK = range(len(LINKS))


@dataclass(frozen=True, eq=False)
class Topology:
    """For each rank of the group, the number of its package, its server and its pod."""

    packages: Ranks
    servers: Ranks
    pods: Ranks

    @property
    def size(self) -> int:
        return self.servers.size

    def links(self, src: Ranks | int, dst: Ranks | int) -> Ranks:
        """For each pair, an index into LINKS."""
        other_package = self.packages[src] != self.packages[dst]
        links: Ranks = np.add(other_package, self.pods[src] != self.pods[dst], dtype=np.int32)
        return links

    @cached_property
    def server_count(self) -> int:
        return len(set(self.servers.tolist()))

    @cached_property
    def uses_network(self) -> bool:
        return len(set(self.pods.tolist())) > 1

    @cached_property
    def grid(self) -> Grid | None:
        """Each server's ranks, if there are several servers of one size, and that is over 1."""
        width, *others = set(Counter(self.servers.tolist()).values())
        if others or width in (1, self.size):
            return None
        rows = np.argsort(self.servers, kind="stable").reshape(-1, width)
        return tuple(map(tuple, rows.tolist()))


@lru_cache(maxsize=64)
def topology(
    layout: Layout, members: Sequence[int], cluster: Cluster | None = None, has_pods: bool = True
) -> Topology:
    """With no rank table, world ranks fill the servers in order."""
    ranks = np.array(members)
    if cluster:
        servers = np.array(cluster.servers)[ranks]
        next_place: defaultdict[int, Iterator[int]] = defaultdict(count)
        places = np.array([next(next_place[server]) for server in cluster.servers])[ranks]
    else:
        servers, places = np.divmod(ranks, layout.ranks_per_server)
    pods = servers // layout.servers_per_pod
    if cluster and cluster.pods:
        pods = np.array(cluster.pods)[ranks]
    packages = (servers << 32) + places // layout.dies_per_package
    return Topology(packages, servers, pods if has_pods else servers)
