"""Something that serves one request at a time, such as a bus, booked in virtual time."""

from bisect import bisect_right

_MAX_EDGES = 8192


class BusSchedule:
    """Requests may come out of order, so each takes whatever time is still free after its start."""

    def __init__(self) -> None:
        self._edges: list[int] = []  # It is busy from each even entry to the next.

    def reserve(self, start: int, work: int) -> int:
        """Book `work` picoseconds from `start` on, and return when the last of them ends."""
        if work <= 0:
            return start
        edges = self._edges
        first = last = bisect_right(edges, start)
        begin = end = start
        if first % 2:  # It starts while the bus is busy, and so extends that interval.
            first, last, begin, end = first - 1, last + 1, edges[first - 1], edges[first]
        elif first and edges[first - 1] == start:  # It starts just as an interval ends.
            first, begin = first - 2, edges[first - 2]
        # It fills each gap that is too short for the rest of it, and steps over what follows.
        while last < len(edges) and edges[last] - end < work:
            work, end, last = work - (edges[last] - end), edges[last + 1], last + 2
        end += work
        if last < len(edges) and edges[last] == end:
            edges[first : last + 1] = [begin]
        else:
            edges[first:last] = begin, end
        if len(edges) > _MAX_EDGES:  # The distant past is forgotten.
            del edges[: _MAX_EDGES // 2]
        return end
