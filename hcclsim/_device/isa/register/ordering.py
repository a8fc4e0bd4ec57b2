"""Finds UB accesses of one vector function that nothing keeps in order.

The hardware keeps register dependences but not memory ones. Each access gets a number, and a set
of accesses is an int with those bits. Sets flow through registers with the data, so each access
knows which earlier ones it follows; it races with any other that touches its bytes.

Races are reported only when the function ends. A load always reads a whole register, and only then
is it known whether a mask leaves the overlapping part unused.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hcclsim._device.isa.register.step import Cell, InstructionSite
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._engine.boxes import Box, box, first_overlap
from hcclsim._rules import register as rules

# The kinds of access, as asc_mem_bar spells them.
VECTOR_LOAD, VECTOR_STORE, SCALAR_LOAD, SCALAR_STORE = "VLD", "VST", "LD", "ST"
_PAGE_BITS = 8  # Accesses are listed by the 256-byte pages of UB that they touch.


class _Access(NamedTuple):
    step: InstructionSite
    kind: str
    start: int
    end: int

    @property
    def verb(self) -> str:
        return "loads" if self.kind in (VECTOR_LOAD, SCALAR_LOAD) else "stores"


class Sweep(NamedTuple):
    """One site's accesses in one iteration, or in a batch of them."""

    step: InstructionSite
    kind: str
    start: int
    length: int
    iterations: int = 1
    pitch: int = 0

    @property
    def box(self) -> Box:
        return box(self.start, self.length, self.iterations, self.pitch)

    def starts(self, start: int, end: int) -> list[int]:
        """The start address of each access that touches these bytes."""
        every = range(self.start, self.box.end - self.length + 1, self.pitch or 1)
        return list(every[bisect_right(every, start - self.length) : bisect_left(every, end)])


class _Race(NamedTuple):
    bytes_before: float  # The bytes of the loaded register before the overlap; 0 for two stores.
    first: _Access
    second: _Access


# The fields of an `_Access`. Every instruction makes one, and a plain tuple is quicker to make.
_AccessFields = tuple[InstructionSite, str, int, int]
_Page = dict[_AccessFields, int]  # the number of the latest such access


class Ordering:
    def __init__(self) -> None:
        self._count = 0
        kinds = VECTOR_LOAD, VECTOR_STORE, SCALAR_LOAD, SCALAR_STORE
        # For each kind, the set of its accesses so far, and the set that barriers make it wait for.
        self._issued = dict.fromkeys(kinds, 0)
        self._awaited = dict.fromkeys(kinds, 0)
        self._loads: defaultdict[int, _Page] = defaultdict(dict)
        self._stores: defaultdict[int, _Page] = defaultdict(dict)
        self._sweeps: dict[Sweep, tuple[int, int]] = {}  # each with its end and its number
        self._races: dict[tuple[InstructionSite, InstructionSite], _Race] = {}
        self.shortest_tail = VECTOR_BYTES  # the bytes of a register that are certainly used

    def barrier(self, earlier: Iterable[str], later: Iterable[str]) -> None:
        for first in earlier:
            for second in later:
                self._awaited[second] |= self._issued[first]

    def note_tail(self, used_bytes: int) -> None:
        """Note that a mask or a count in the function keeps only the start of a register."""
        if 0 < used_bytes < self.shortest_tail:
            self.shortest_tail = used_bytes

    def number(self, step: InstructionSite, kind: str, cells: Sequence[Cell]) -> tuple[int, int]:
        """Number a new access. Return the number, and the set of accesses that it follows."""
        # One call site is one instruction of a hardware loop, so it always has the same register.
        follows = step.depends | step.accesses | self._awaited[kind]
        for cell in cells:
            follows |= cell.accesses
        number = self._count = self._count + 1
        follows |= 1 << number
        step.depends = step.accesses = follows
        self._issued[kind] |= follows
        for cell in cells:
            cell.accesses = follows
        return number, follows

    def access(
        self,
        step: InstructionSite,
        kind: str,
        runs: Iterable[tuple[int, int]],
        cells: Sequence[Cell],
    ) -> None:
        """Record one instruction's access to `runs` of bytes, and keep the races that it has."""
        number, follows = self.number(step, kind, cells)
        is_store = kind in (VECTOR_STORE, SCALAR_STORE)
        for start, end in runs:
            access = step, kind, start, end
            for page in range(start >> _PAGE_BITS, (end - 1 >> _PAGE_BITS) + 1):
                if page in self._stores:
                    self._compare(access, follows, self._stores[page])
                if is_store:
                    if page in self._loads:
                        self._compare(access, follows, self._loads[page])
                    self._stores[page][access] = number
                elif kind == VECTOR_LOAD:
                    # Scalar loads are left out. Code that uses one waits for it, and since that
                    # dependence is not followed, a later store would seem to race.
                    self._loads[page][access] = number
            if not self._sweeps:
                continue
            for other in self._unordered_sweeps(is_store, start, end, follows):
                for at in other.starts(start, end):
                    earlier = _Access(other.step, other.kind, at, at + other.length)
                    self._keep(earlier, _Access(*access))

    def note_sweep(self, sweep: Sweep, number: int) -> None:
        self._sweeps[sweep] = sweep.box.end, number

    def may_race(self, sweep: Sweep, follows: int) -> bool:
        """Whether a batch's sweep overlaps an earlier access that is not in `follows`."""
        extent, is_store = sweep.box, sweep.kind == VECTOR_STORE
        start, end = extent.start, extent.end
        low, high = start >> _PAGE_BITS, end >> _PAGE_BITS
        tables = [self._stores, self._loads] if is_store else [self._stores]
        conflicts = [each.box for each in self._unordered_sweeps(is_store, start, end, follows)]
        conflicts += [
            Box(first, last - first)
            for pages in tables
            for page, accesses in pages.items()
            if low <= page <= high
            for (_, _, first, last), number in accesses.items()
            if not follows >> number & 1
        ]
        return any(first_overlap(extent, conflict) for conflict in conflicts)

    def _unordered_sweeps(self, is_store: bool, start: int, end: int, follows: int) -> list[Sweep]:
        return [
            sweep
            for sweep, (its_end, number) in self._sweeps.items()
            if start < its_end
            and sweep.start < end
            and (is_store or sweep.kind == VECTOR_STORE)
            and not follows >> number & 1
        ]

    def _compare(self, access: _AccessFields, follows: int, page: _Page) -> None:
        _, _, start, end = access
        for other, number in page.items():
            _, _, its_start, its_end = other
            if its_start < end and start < its_end and not follows >> number & 1:
                self._keep(_Access(*other), _Access(*access))

    def _keep(self, first: _Access, second: _Access) -> None:
        """For each pair of sites, keep the overlap that begins nearest to the start of a load."""
        bytes_before = 0.0
        for load in (first, second):
            if load.kind == VECTOR_LOAD:
                skipped = max(first.start, second.start) - load.start
                bytes_before = skipped * VECTOR_BYTES / (load.end - load.start)
        key = first.step, second.step
        if key not in self._races or bytes_before < self._races[key].bytes_before:
            self._races[key] = _Race(bytes_before, first, second)

    def finish(self) -> None:
        """Report the races. An overlap with only the masked-off tail of a load is harmless."""
        for bytes_before, first, second in self._races.values():
            if bytes_before < self.shortest_tail:
                start, end = max(first.start, second.start), min(first.end, second.end)
                second.step.report(
                    rules.MISSING_MEM_BAR,
                    f"{second.step.name} {second.verb} UB[{start:#x}:{end:#x}] and an earlier "
                    f"{first.step.name} {first.verb} them, in either order",
                    hint=f"call asc_mem_bar({first.kind}_{second.kind}) between the two",
                    also=[(first.step.source, "the earlier access")],
                )
