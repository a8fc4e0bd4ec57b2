"""What nodes may say to the service. Anything else is refused before it is acted on."""

from typing import Any, NamedTuple

from hcclsim._records.collection import KINDS
from hcclsim._records.totals import Totals

PROTOCOL = 6


class Either(NamedTuple):
    first: Any
    second: Any


class MapOf(NamedTuple):
    key: Any
    value: Any


def conforms(value: Any, shape: Any) -> bool:
    """A shape is a type, a set of strings, or a dict, tuple, [item], Either or MapOf of shapes."""
    if isinstance(shape, Either):
        return any(conforms(value, each) for each in shape)
    if isinstance(shape, MapOf):
        pairs = value.items() if isinstance(value, dict) else [(None, None)]
        return all(conforms(k, shape.key) and conforms(v, shape.value) for k, v in pairs)
    if isinstance(shape, dict):
        same_keys = isinstance(value, dict) and value.keys() == shape.keys()
        return same_keys and all(conforms(value[key], shape[key]) for key in shape)
    if isinstance(shape, tuple):
        return type(value) is list and len(value) == len(shape) and all(map(conforms, value, shape))
    if isinstance(shape, list):
        return type(value) is list and all(conforms(item, shape[0]) for item in value)
    if isinstance(shape, set):
        return isinstance(value, str) and value in shape
    return value is None if shape is None else type(value) is shape


_SITE = {"file": str, "line": int, "note": str, "callers": [(str, int)]}
_DIAGNOSTIC = {
    "rule": str,
    "severity": {"error", "warning", "note"},
    "message": str,
    "rank": Either(int, None),
    "core": Either(str, None),
    "sites": [_SITE],
    "hint": str,
    "ranks": [int],
    "cores": [str],
}
_WAITER = {
    "task": str,
    "call": str,
    "site": _SITE,
    "needs": [str],
    "hint": str,
    "exchange": str,
    "members": [int],
    "idle": bool,
    "is_suspect": bool,
}
_LAUNCH = {
    "kernel": str,
    "rank": int,
    **dict.fromkeys(("time_us", "compute_us", "hidden_us", "exposed_us"), float),
    "uncalibrated": [str],
    "what_if": [str],
    "tasks": [MapOf(str, Either(int, str))],
    "diagnostics": [_DIAGNOSTIC],
}
_TOTALS = {name: int if type(value) is int else [str] for name, value in vars(Totals()).items()}
_COUNTS = MapOf(int, int)
# All nodes of a job must agree on these, since each changes the job's numbers or its verdict.
_TERMS = {
    **dict.fromkeys(("-n", "--nnodes", "--seed"), int),
    **dict.fromkeys(("--chip", "--check", "--allow", "--strict"), str),
    **dict.fromkeys(("--addr-reg-order", "--rank-table", "version"), str),
}

_SHAPES: dict[str, dict[str, Any]] = {
    "status": {"protocol": int},
    "hello": {
        "protocol": int,
        "job": str,
        "node": int,
        "host": str,
        "terms": _TERMS,
        "connect_timeout": float,
        "wants": [set(KINDS)],
    },
    "abort": {"findings": [_DIAGNOSTIC]},
    # The rest come from a rank, or are about one.
    "join": {"rank": int, "address": str},
    "findings": {"rank": int, "findings": [_DIAGNOSTIC]},
    "launch": {"rank": int, "launch": _LAUNCH},
    "timeline": {"rank": int, "part": bytes},
    "totals": {"rank": int, "totals": _TOTALS},
    "failing": {"rank": int, "outcome": {"crashed", "broke a rule"}, "findings": [_DIAGNOSTIC]},
    "ended": {"rank": int},
    "lost": {"rank": int, "findings": [_DIAGNOSTIC]},
    "blocked": {
        "rank": int,
        "place": str,
        "launch": int,
        "request": Either((int, int), None),
        "sent": _COUNTS,
        "received": _COUNTS,
        "orders": int,
        "doing": str,
    },
    "wait_state": {
        "rank": int,
        "wait_state": {"rank": int, "waiters": [_WAITER]},
        "findings": [_DIAGNOSTIC],
    },
}


def fault_in(message: dict[str, Any]) -> str:
    """Why a message must be refused; empty if it is well formed."""
    if message.get("protocol", PROTOCOL) != PROTOCOL:
        return f"it speaks another protocol than the coordinator's {PROTOCOL}; match their versions"
    kind = message.get("type")
    if not isinstance(kind, str) or kind not in _SHAPES:
        return "it sent a message of no known type"
    return (
        "" if conforms(message, {"type": str, **_SHAPES[kind]}) else f"it sent a malformed {kind}"
    )
