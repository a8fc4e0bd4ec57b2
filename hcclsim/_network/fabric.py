"""One group's links and engines: which algorithm a collective gets, and its predicted time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hcclsim._data.chips import MEASURED, Chip, Engine, Link, SmallEngine
from hcclsim._data.rank_table import Cluster
from hcclsim._data.usage import UsageError
from hcclsim._engine.clock import picoseconds, transfer_time
from hcclsim._engine.timeline import Prediction, Timeline
from hcclsim._network import traffic
from hcclsim._network.environment import Settings
from hcclsim._network.schedules import Pattern, Schedule, algorithms, schedule, two_level
from hcclsim._network.topology import LINKS, NETWORK, topology

_ONE_SHOT_BYTES = 8 << 20
_PIPELINE_SLICE_BYTES = {"all_reduce": 1 << 20, "all_gather": 32 << 10, "reduce_scatter": 32 << 10}
_LONGEST_RING = 3  # Up to this size a ring has no more steps than NHR, and wins the tie.
_SMALL_ENGINES = {"host_engine": "small_host_engine", "kernel_engine": "small_kernel_engine"}
_LEVEL1 = {
    "A2": ("ring", "H-D_R", "NHR", "NB", "pipeline", "pairwise"),
    "A3": ("ring", "NHR", "NB", "pairwise"),
    "950": ("NHR", "pairwise"),
}


class Route(NamedTuple):
    """How one collective is carried out."""

    plan: Schedule
    engine: str  # as a profile names it
    nbytes: int  # the size of the whole tensor
    is_default: bool = True  # Only the algorithms that HCCL picks itself have been measured.
    is_what_if: bool = False  # Hardware does not offer this algorithm.


def kernel_algorithms(chip: Chip, pattern: Pattern) -> tuple[str, ...]:
    """The algorithms that the vendor documents for MC2, the default first."""
    if not chip._has.kernel_algorithms:
        return ("fullmesh",)
    return ("fullmesh", "pairwise") if pattern == "all_to_all" else ("doublering",)


class Fabric:
    def __init__(
        self, chip: Chip, members: Sequence[int], cluster: Cluster | None, settings: Settings
    ) -> None:
        self.chip = chip
        self.members = members
        self.size = len(members)
        self.topology = topology(chip._timing.layout, members, cluster, settings.has_pods)
        self._settings = settings
        self._known_host_route = lru_cache(maxsize=256)(self._choose_host_route)
        self._predict_even = lru_cache(maxsize=256)(self._predict)

    def host_route(self, pattern: Pattern, nbytes: int, operation: str = "") -> Route:
        """As HCCL_ALGO says for `operation`, or else as the vendor's library would choose."""
        return self._known_host_route(pattern, nbytes, operation)

    def _choose_host_route(self, pattern: Pattern, nbytes: int, operation: str) -> Route:
        spans = self.topology.server_count > 1
        asked = self._asked(pattern, operation) if spans else None
        engine = "host_engine" if asked else self.engine("host_engine", nbytes)
        if engine != "host_engine":
            return Route(schedule(pattern, "fullmesh", self.size), engine, nbytes)
        inner = kernel_algorithms(self.chip, pattern)[0]
        # Within a pod, AlltoAll was measured with none of the latency of pairwise steps.
        is_switched = pattern == "all_to_all" and not (asked or self.topology.uses_network)
        if is_switched or not spans:
            if (
                self.chip._has.one_shot_all_reduce
                and pattern == "all_reduce"
                and nbytes <= _ONE_SHOT_BYTES
            ):
                inner = "oneshot"
            return Route(schedule(pattern, inner, self.size), engine, nbytes)
        usual, grid = self._usual_level1(pattern, nbytes), self.topology.grid
        outer = asked or usual
        if grid:
            plan = two_level(pattern, "fullmesh" if outer == "pipeline" else inner, outer, grid)
        else:  # A pipeline needs servers with equal numbers of ranks.
            plan = schedule(pattern, usual if outer == "pipeline" else outer, self.size)
        return Route(plan, engine, nbytes, outer == usual, outer not in _LEVEL1[self.chip.name])

    def _asked(self, pattern: Pattern, operation: str) -> str | None:
        name = self._settings.level1.get(operation or pattern.replace("_", ""))
        known = algorithms(pattern, across_servers=True)
        if name in ("AHC", "NHR_V1") and pattern != "all_to_all":
            raise UsageError(
                f"hcclsim does not model {name}, which HCCL_ALGO names; use {', '.join(known)}"
            )
        # An algorithm that this collective lacks is ignored.
        return name if name in known else None

    def _usual_level1(self, pattern: Pattern, nbytes: int) -> str:
        if pattern == "all_to_all":
            return "pairwise"
        may_reorder = pattern == "all_gather" or not self._settings.is_deterministic
        is_long = nbytes >= _PIPELINE_SLICE_BYTES[pattern] * self.size
        if (
            self.chip._has.pipeline_across_servers
            and self.topology.grid
            and may_reorder
            and is_long
        ):
            return "pipeline"
        steps = len(self.topology.grid) if self.topology.grid else self.size
        return "ring" if steps <= _LONGEST_RING and self.chip._has.rings_across_servers else "NHR"

    def kernel_route(self, pattern: Pattern, algorithm: str, nbytes: int) -> Route:
        grid, is_offered = self.topology.grid, algorithm in kernel_algorithms(self.chip, pattern)
        if (
            grid
            and self.chip._has.two_level_all_to_all
            and (pattern, algorithm) == ("all_to_all", "fullmesh")
        ):
            plan = two_level(pattern, algorithm, "pairwise", grid)
        else:
            plan = schedule(pattern, algorithm, self.size)
        return Route(plan, self.engine("kernel_engine", nbytes), nbytes, is_offered, not is_offered)

    def engine(self, usual: str, nbytes: int) -> str:
        """The engine named `usual`, or its counterpart for small collectives."""
        small_name = _SMALL_ENGINES[usual]
        small: SmallEngine = getattr(self.chip._timing, small_name)
        limit = small.slice_limit * self.size
        if self.topology.server_count > 1:
            limit = 0 if self.topology.uses_network else small.spanning_limit
        is_on = limit and (self._settings.has_small_engine or usual != "host_engine")
        return small_name if is_on and nbytes <= limit else usual

    def predict(self, route: Route, blocks: traffic.Amounts | None = None) -> Prediction:
        """Predict a collective. For an AlltoAllV, rank i sends `blocks[i, j]` bytes to rank j."""
        return self._predict_even(route) if blocks is None else self._predict(route, blocks)

    def _predict(self, route: Route, blocks: traffic.Amounts | None = None) -> Prediction:
        plan, timing = route.plan, self.chip._timing
        if blocks is None:
            load = traffic.load_per_byte(plan, self.topology).times(route.nbytes)
        else:
            load = traffic.load_of_blocks(plan, self.topology, blocks)
        rounds = traffic.rounds_of(route.nbytes, self._settings.buffer_bytes)
        time = traffic.duration(load, timing, getattr(timing, route.engine), self.size, rounds)
        links = [name for column, name in enumerate(LINKS) if load.flows[:, column].any()]
        sections = frozenset([*links, route.engine] if time else [])
        uncalibrated = self.chip._uncalibrated_parts(*sections)
        per_step = self.chip._figures[f"timing.{route.engine}.network_step_us"]
        if LINKS[NETWORK] in links and per_step.basis not in MEASURED:
            uncalibrated |= {"network"}  # Bandwidth alone says little about a collective's time.
        if 0 < (measured := timing.layout.measured_ranks) < self.size:
            uncalibrated |= {f"groups of over {measured} ranks"}
        if not route.is_default and time:
            uncalibrated |= {plan.algorithm}
        what_if = [plan.algorithm] if route.is_what_if else []
        return Prediction(time, uncalibrated, frozenset(what_if), sections)

    def predict_start(self, engine: str) -> Prediction:
        """What an engine takes before it moves anything."""
        figures: Engine = getattr(self.chip._timing, engine)
        return self._resting_on(picoseconds(max(figures.start_us, figures.floor_us)), engine)

    def _resting_on(self, time: int, *sections: str) -> Prediction:
        uncalibrated = self.chip._uncalibrated_parts(*sections)
        return Prediction(time, uncalibrated, sections=frozenset(sections))

    def link(self, src: int, dst: int) -> str:
        return LINKS[int(self.topology.links(src, dst))]

    def predict_transfer(self, src: int, dst: int, nbytes: int, engine: str) -> Prediction:
        """One rank writes to another, with nothing else on the way."""
        timing = self.chip._timing
        if src == dst:
            time = round(transfer_time(2 * nbytes, timing.copy.hbm_gb_s))
            return Prediction(time, sections=frozenset(["copy"]))
        link: Link = getattr(timing, self.link(src, dst))
        rate = link.gb_s * getattr(timing, engine).link_share
        time = picoseconds(link.latency_us) + round(transfer_time(nbytes, rate))
        return self._resting_on(time, self.link(src, dst), engine)

    def charge(
        self, timeline: Timeline, route: Route, rank: int, blocks: traffic.Amounts | None = None
    ) -> int:
        """A collective's time. Notes its caveats and `rank`'s bytes on `timeline`."""
        if timeline.recording:
            plan, nbytes = route.plan, route.nbytes
            sent = traffic.sent_by(plan, rank, nbytes) if blocks is None else blocks[rank]
            for peer, amount in enumerate(sent.tolist()):
                self.count_bytes(timeline, rank, peer, round(amount))
        return timeline.rest_on(self.predict(route, blocks))

    def count_bytes(self, timeline: Timeline, src: int, dst: int, nbytes: int) -> None:
        timeline.count_bytes(self.members[src], self.members[dst], self.link(src, dst), nbytes)
