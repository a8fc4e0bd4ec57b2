"""Finds UB accesses of one vector function that nothing keeps in order.

The hardware keeps register dependences but not memory ones. Each access gets a number, and a set
of accesses is an int with those bits. Sets flow through registers with the data, so each access
knows which earlier ones it follows; it races with any other that touches its bytes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hcclsim._device.register.step import Cell, Step
from hcclsim._device.register.values import VECTOR_BYTES
from hcclsim._rules import register as rules

# The kinds of access, as asc_mem_bar spells them.
VECTOR_LOAD, VECTOR_STORE, SCALAR_LOAD, SCALAR_STORE = "VLD", "VST", "LD", "ST"
_PAGE_BITS = 8


class _Access(NamedTuple):
    step: Step
    kind: str
    start: int
    end: int

    @property
    def verb(self) -> str:
        return "loads" if self.kind.endswith("LD") else "stores"


_Page = dict[tuple[Step, str, int, int], int]  # the number of the latest such access


class Ordering:
    def __init__(self) -> None:
        self._count = 0
        kinds = VECTOR_LOAD, VECTOR_STORE, SCALAR_LOAD, SCALAR_STORE
        self._issued = dict.fromkeys(kinds, 0)
        self._awaited = dict.fromkeys(kinds, 0)
        self._loads: defaultdict[int, _Page] = defaultdict(dict)
        self._stores: defaultdict[int, _Page] = defaultdict(dict)
        self._races: dict[tuple[Step, Step], tuple[float, _Access, _Access]] = {}
        self.shortest_tail = VECTOR_BYTES  # of a register, the bytes that are certainly used

    def barrier(self, earlier: Iterable[str], later: Iterable[str]) -> None:
        for first in earlier:
            for second in later:
                self._awaited[second] |= self._issued[first]

    def note_tail(self, used_bytes: int) -> None:
        """The function has a mask or a count that keeps only the start of a register."""
        if 0 < used_bytes < self.shortest_tail:
            self.shortest_tail = used_bytes

    def access(
        self, step: Step, kind: str, runs: Iterable[tuple[int, int]], cells: Sequence[Cell]
    ) -> None:
        # One call site is one instruction of a hardware loop, so it always has the same register.
        known = step.depends | step.accesses | self._awaited[kind]
        for cell in cells:
            known |= cell.accesses
        number = self._count = self._count + 1
        known |= 1 << number
        is_store = kind in (VECTOR_STORE, SCALAR_STORE)
        for start, end in runs:
            access = step, kind, start, end
            for page in range(start >> _PAGE_BITS, (end - 1 >> _PAGE_BITS) + 1):
                if page in self._stores:
                    self._compare(access, known, self._stores[page])
                if is_store:
                    if page in self._loads:
                        self._compare(access, known, self._loads[page])
                    self._stores[page][access] = number
                elif kind == VECTOR_LOAD:  # whatever uses a scalar waits for it, unseen by us
                    self._loads[page][access] = number
        step.depends = step.accesses = known
        self._issued[kind] |= known
        for cell in cells:
            cell.accesses = known

    def _compare(self, access: tuple[Step, str, int, int], known: int, page: _Page) -> None:
        _, _, start, end = access
        for other, number in page.items():
            if other[2] < end and start < other[3] and not known >> number & 1:
                self._keep(_Access(*other), _Access(*access))

    def _keep(self, first: _Access, second: _Access) -> None:
        """For each pair of sites, keep the overlap that begins nearest to the start of a load."""
        lead = 0.0
        for load in (first, second):
            if load.kind == VECTOR_LOAD:
                skipped = max(first.start, second.start) - load.start
                lead = skipped * VECTOR_BYTES / (load.end - load.start)
        key = first.step, second.step
        if key not in self._races or lead < self._races[key][0]:
            self._races[key] = lead, first, second

    def finish(self) -> None:
        """Loads are always whole. An overlap with only the masked tail of one is harmless."""
        for lead, first, second in self._races.values():
            if lead < self.shortest_tail:
                start, end = max(first.start, second.start), min(first.end, second.end)
                second.step.report(
                    rules.MISSING_MEM_BAR,
                    f"{second.step.name} {second.verb} UB[{start:#x}:{end:#x}] and an earlier "
                    f"{first.step.name} {first.verb} them, in either order",
                    hint=f"call asc_mem_bar({first.kind}_{second.kind}) between the two",
                    also=[(first.step.source, "the earlier access")],
                )
