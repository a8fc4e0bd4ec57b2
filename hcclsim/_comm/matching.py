"""Checks that the ranks of a group have come to the same collective."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hcclsim._diagnostics.diagnostic import Diagnostic, Site, site_from_wire, site_to_wire
from hcclsim._diagnostics.wording import rank_list, series
from hcclsim._rules.hccl import COLLECTIVE_DIFFERS, COLLECTIVE_MISMATCH
from hcclsim._rules.rule import Rule

_MAX_SITES = 4


class CollectiveSignature(NamedTuple):
    """What one rank believes that the collective is."""

    op: str
    terms: dict[str, Any]  # These must be equal on all ranks. None matches anything.
    site: Site
    soft_terms: dict[str, Any] | None = None  # Hardware tolerates a difference in these.
    send_counts: Sequence[int] = ()  # AlltoAllV
    recv_counts: Sequence[int] = ()  # Without these, it takes whatever is sent.

    def to_list(self) -> list[Any]:
        op, terms, at, *rest = self
        return [op, terms, site_to_wire(at), *rest]

    @classmethod
    def from_list(cls, fields: list[Any]) -> "CollectiveSignature":
        op, terms, at, *rest = fields
        return cls(op, terms, site_from_wire(at), *rest)


def are_alike(lists: list[list[Any]]) -> bool:
    """Whether signatures, as `to_list` gives them, leave `compare` nothing to find or fill in."""
    claims = [(op, terms, soft, len(counts)) for op, terms, _, soft, counts, _ in lists]
    op, terms, soft, _ = claims[0]
    return claims == [(op, terms, soft, 0)] * len(claims)


def compare(signatures: dict[int, CollectiveSignature], what: str) -> Diagnostic | None:
    """`signatures` is keyed by world rank, in group order. `what` names the collective."""
    given = {k: v for each in signatures.values() for k, v in each.terms.items() if v is not None}
    terms = {
        rank: {"op": each.op} | {k: given.get(k) if v is None else v for k, v in each.terms.items()}
        for rank, each in signatures.items()
    }
    if found := _odd_ranks(COLLECTIVE_MISMATCH, signatures, terms, what):
        return replace(found, hint="every rank must issue the same collectives in the same order")
    if found := _unequal_counts(signatures, what):
        return found
    soft_terms = {rank: each.soft_terms or {} for rank, each in signatures.items()}
    if found := _odd_ranks(COLLECTIVE_DIFFERS, signatures, soft_terms, what):
        return replace(found, hint="turns are matched one by one, each with its own rank's stride")
    return None


def _odd_ranks(
    rule: Rule,
    signatures: dict[int, CollectiveSignature],
    terms: dict[int, dict[str, Any]],
    what: str,
) -> Diagnostic | None:
    first = next(iter(terms.values()))
    if all(each == first for each in terms.values()):
        return None
    by_terms: dict[str, list[int]] = {}
    for rank in sorted(terms):
        by_terms.setdefault(repr(terms[rank]), []).append(rank)
    majority, *minorities = sorted(by_terms.values(), key=lambda ranks: -len(ranks))
    usual, unusual = terms[majority[0]], terms[minorities[0][0]]
    keys = [key for key in usual if usual[key] != unusual.get(key)]
    if keys and keys[0] in ("op", "repeat"):  # The other differences follow from this one.
        keys = keys[:1]

    def describe(ranks: list[int]) -> str:
        values = series([f"{key} {terms[ranks[0]].get(key)}" for key in keys])
        return f"{rank_list(ranks)} {'have' if ranks[1:] else 'has'} {values}"

    def line(ranks: list[int]) -> Site:
        signature = signatures[ranks[0]]
        shown = {**signature.terms, **(signature.soft_terms or {})}
        details = ", ".join(f"{key} {value}" for key, value in shown.items() if value is not None)
        return replace(signature.site, note=f"{rank_list(ranks)}: {signature.op}({details})")

    return Diagnostic(
        rule.name,
        rule.severity,
        f"ranks disagree on {what}: {describe(minorities[0])}, but {describe(majority)}",
        rank=minorities[0][0],
        sites=tuple(map(line, [*minorities[: _MAX_SITES - 1], majority])),
        ranks=tuple(sorted(rank for ranks in minorities for rank in ranks)),
    )


def _unequal_counts(signatures: dict[int, CollectiveSignature], what: str) -> Diagnostic | None:
    ranks = list(signatures)
    for source, sender in enumerate(signatures.values()):
        for target, sent in enumerate(sender.send_counts):
            receiver = signatures[ranks[target]]
            if receiver.recv_counts and sent != (expected := receiver.recv_counts[source]):
                sending_rank, receiving_rank = ranks[source], ranks[target]
                return Diagnostic(
                    COLLECTIVE_MISMATCH.name,
                    "error",
                    f"ranks disagree on {what}: rank {sending_rank} sends {sent} elements to "
                    f"rank {receiving_rank}, which expects {expected}",
                    rank=receiving_rank,
                    sites=(
                        replace(
                            sender.site, note=f"rank {sending_rank}: sendCounts[{target}] = {sent}"
                        ),
                        replace(
                            receiver.site,
                            note=f"rank {receiving_rank}: recvCounts[{source}] = {expected}",
                        ),
                    ),
                    hint="exchange the counts first, for example with group.all_to_all on the host",
                    ranks=tuple(sorted({sending_rank, receiving_rank})),
                )
    return None
