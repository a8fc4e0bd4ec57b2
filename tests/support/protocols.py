"""Random flag protocols: what a brute-force oracle says of each, and its source in many spellings.

A program is a list of launches. A launch has a list of statements for each party, which is a core
in GM and a rank in a window. A statement is a Step, or a Loop of them.
"""

from collections import Counter
from typing import NamedTuple

PARTIES, SLOTS, COUNTERS = 3, 4, 3
WORDS = 128  # Each slot and counter has this many int32 to itself.


class Step(NamedTuple):
    """`write` and `read` take a slot. `raise` adds one to a counter, and `wait` needs a count."""

    kind: str
    target: int
    count: int = 0


class Loop(NamedTuple):
    """In iteration i, slots are i % ring further on, and a wait needs i more."""

    iterations: int
    ring: int
    body: list


def random_program(rng):
    raised = Counter()
    make = rng.choice([_ring, _hand_overs])
    return [make(rng, raised) for _ in range(rng.choice([1, 1, 2]))]


def _ring(rng, raised):
    """Party 0 streams tiles to party 1 through a few slots, and gets a credit for each."""
    tiles, ring = rng.randint(1, 6), rng.randint(1, 3)
    credit = Step("wait", 1, raised[1] + 1 - ring + rng.choice([0, 0, 0, 0, -1, 1]))
    ready = Step("wait", 0, raised[0] + 1 + rng.choice([0, 0, 0, 0, 0, -1]))
    bodies = [
        [credit, Step("write", 0), Step("raise", 0)],
        [ready, Step("read", 0), Step("raise", 1)],
    ]
    if rng.random() < 0.2:
        body = rng.choice(bodies)
        body[1:] = body[:0:-1]
    raised.update({0: tiles, 1: tiles})
    return [[Loop(tiles, ring, body)] for body in bodies] + [[]]


def _hand_overs(rng, raised):
    """Each party raises only its own counter, so a count stands for one write."""
    parties, last = [[] for _ in range(PARTIES)], None
    for _ in range(rng.randint(2, 6)):
        party = rng.randrange(PARTIES)
        if last not in (None, party) and rng.random() < 0.85:
            parties[last].append(Step("raise", last))
            raised[last] += 1
            count = raised[last] + rng.choice([0] * 8 + [-1, 9])
            parties[party].append(Step("wait", last, count))
        parties[party].append(Step(rng.choice(["read", "write"]), rng.randrange(2)))
        last = party
    return parties


def _unrolled(statements):
    for each in statements:
        if isinstance(each, Step):
            yield each
            continue
        for index in range(each.iterations):
            for kind, target, count in each.body:
                is_slot = kind in ("read", "write")
                yield Step(kind, target + is_slot * (index % each.ring), count + index)


def oracle(program):
    """The verdict, and for each party the values that it reads. It keeps sets of earlier steps."""
    memory, raises = Counter(), {counter: [] for counter in range(COUNTERS)}
    accesses, seen, written = [], [[] for _ in range(PARTIES)], Counter()
    for launch in program:
        todo = [list(_unrolled(statements)) for statements in launch]
        after = [set(range(len(accesses))) for _ in launch]

        def can_run(steps):
            kind, target, count = steps[0]
            return kind != "wait" or count <= len(raises[target])

        while ready := [party for party, steps in enumerate(todo) if steps and can_run(steps)]:
            party = ready[0]
            kind, target, count = todo[party].pop(0)
            if kind == "raise":
                raises[target].append(set(after[party]))
            elif kind == "wait":
                after[party] |= raises[target][count - 1] if count > 0 else set()
            else:
                for number, (other, slot) in enumerate(accesses):
                    if slot == target and "write" in (kind, other) and number not in after[party]:
                        return "race", None
                after[party].add(len(accesses))
                accesses.append((kind, target))
                if kind == "write":
                    written[party] += 1
                    memory[target] = 1000 * party + written[party]
                else:
                    seen[party].append(memory[target])
        if any(todo):
            return "deadlock", None
    return "correct", seen


_WAITS = [
    "while io.count({c}) < {n}:\n    pass",
    "for _ in range(10**9):\n    if io.count({c}) >= {n}:\n        break",
    "now = io.count({c})\nwhile now < {n}:\n    now = io.count({c})",
    "left = 1\nwhile left:\n    if io.count({c}) < {n}:\n        continue\n    left -= 1",
    "got = [-99]\nwhile got.pop() < {n}:\n    nest(7, lambda: got.append(io.count({c})))",
    "nest(7, lambda: await_count(io, {c}, {n}))",
]
_LOOPS = [
    "for i in range({n}):",
    "i = -1\nwhile (i := i + 1) < {n}:",
    "i = -1\nwhile i + 1 < nest(1, lambda: {n}):\n    i += 1",
    "for i in range({n}):\n    if io.never:\n        break",
    "i = -1\nwhile True:\n    i += 1\n    if i == {n}:\n        break",
    "for i in (lambda: (yield from range({n})))():",
]
SPELLINGS = range(len(_WAITS))
_HELPERS = """
def nest(depth, function):
    return nest(depth - 1, function) if depth else function()

def await_count(io, counter, count):
    while True:
        if io.count(counter) >= count:
            return
"""


def _indented(lines):
    return [f"    {each}" for line in lines for each in line.splitlines()]


def _source(statement, spelling, slot="0", extra="0"):
    if isinstance(statement, Loop):
        body = (_source(each, spelling, f"i % {statement.ring}", "i") for each in statement.body)
        return "\n".join([_LOOPS[spelling].format(n=statement.iterations), *_indented(body)])
    kind, target, count = statement
    if kind == "wait":
        return _WAITS[spelling].format(c=target, n=f"{count} + {extra}")
    return f"io.add_one({target})" if kind == "raise" else f"io.{kind}({target} + {slot})"


def render(program, spelling):
    """For each launch, a function for each party. They have no source text to look at."""
    launches = []
    for launch in program:
        lines = [_HELPERS]
        for party, statements in enumerate(launch):
            body = [_source(each, spelling) for each in statements] or ["pass"]
            lines += [f"def party{party}(io):", *_indented(body)]
        exec(compile("\n".join(lines), "<protocol>", "exec"), scope := {})
        launches.append([scope[f"party{party}"] for party in range(PARTIES)])
    return launches
