"""No message, however malformed, crashes the service or touches another job."""

import copy
import random

import msgpack
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclsim._comm.secret import Secret
from hcclsim._comm.transport import MAX_CONTROL_BYTES, Transport, decode
from hcclsim._launcher.service.node import terms_of
from hcclsim._launcher.service.protocol import PROTOCOL
from hcclsim._launcher.service.server import Service
from hcclsim._launcher.service.uplink import Uplink
from hcclsim._options import Options
from support import GENEROUS_SECONDS
from support.service import Cluster

SITE = {"file": "job.py", "line": 1, "note": "", "callers": []}
FINDING = {"rule": "r", "severity": "error", "message": "m", "rank": 0, "core": None}
FINDING |= {"sites": [SITE], "hint": "", "ranks": [0], "cores": []}
WAITER = {"task": "AIV 0", "call": "Wait", "site": SITE, "needs": [], "hint": ""}
WAITER |= {"exchange": "m", "members": [0], "idle": False, "is_suspect": False}


def hello(job, **changes):
    terms = terms_of(1, 1, Options())
    fields = {"protocol": PROTOCOL, "job": job, "node": 0, "host": "h", "terms": terms}
    return {"type": "hello", **fields, "connect_timeout": 60.0, "wants": [], **changes}


def conversation(job):
    """A job of one rank that deadlocks."""
    blocked = {"request": None, "sent": {}, "received": {}, "orders": 1, "doing": ""}
    blocked |= {"place": "blocked", "launch": 0}
    return [
        hello(job),
        {"type": "join", "rank": 0, "address": "tcp://unused"},
        {"type": "blocked", "rank": 0, **blocked},
        {
            "type": "wait_state",
            "rank": 0,
            "wait_state": {"rank": 0, "waiters": [WAITER]},
            "findings": [],
        },
        {"type": "failing", "rank": 0, "outcome": "broke a rule", "findings": [FINDING]},
        {"type": "ended", "rank": 0},
    ]


class Harness:
    def __init__(self):
        self.sent = []
        self.service = Service(self.send, lambda line: None)

    def send(self, route, message):
        self.sent.append((route, msgpack.unpackb(msgpack.packb(message))))
        return True

    def feed(self, route, *packets):
        for packet in packets:
            self.service.handle(route, decode(packet))
            self.service.review()

    def heard(self, route):
        return [
            m.get("order", m)["type"] for to, m in self.sent if to == route and m["type"] != "ping"
        ]


def survives(packets):
    harness, good = Harness(), list(map(msgpack.packb, conversation("bystander")))
    harness.feed(b"good", *good[:2])
    harness.feed(b"bad", *packets)
    harness.feed(b"good", *good[2:])
    assert harness.heard(b"good") == ["start", "describe", "verdict", "finding", "over"]


@settings(max_examples=200)
@given(st.lists(st.binary(max_size=40), max_size=4))
def test_random_bytes(packets):
    survives([msgpack.packb(hello("victim")), *packets])


ODD_VALUES = [
    None,
    -1,
    0,
    1,
    2**63,
    0.5,
    float("nan"),
    "",
    "x" * 200,
    b"x",
    [],
    [[]],
    {},
    {1: 1},
    True,
]


def places(value):
    for key in (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


def test_conversations_with_a_wrong_field_byte_or_order():
    for seed in range(1500):
        rng, messages = random.Random(seed), copy.deepcopy(conversation("victim"))
        holder, key = rng.choice(list(places(messages)))
        holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
        packets = [bytearray(msgpack.packb(message)) for message in messages]
        if seed % 3 == 1:
            packet = rng.choice(packets)
            packet[rng.randrange(len(packet))] = rng.randrange(256)
        if seed % 3 == 2:
            packets[1:] = rng.choices(packets, k=8)
        survives(map(bytes, packets))


def test_other_protocols_and_versions_are_refused_by_name():
    harness, terms = Harness(), {**hello("")["terms"], "-n": 2, "--nnodes": 2}
    harness.feed(b"a", msgpack.packb(hello("job", terms=terms)))
    harness.feed(b"b", msgpack.packb(hello("job", node=1, terms=terms | {"version": "0.0"})))
    harness.feed(b"c", msgpack.packb(hello("job", protocol=PROTOCOL + 1)))
    reasons = [message["reason"] for _, message in harness.sent if message["type"] == "refused"]
    assert "it has version 0.0, but node 0" in reasons[0]
    assert "another protocol" in reasons[1]


def test_an_oversized_message_drops_its_sender_only(tmp_path, monkeypatch):
    with Cluster(tmp_path) as cluster:
        cluster.serve()
        monkeypatch.setenv("HCCLSIM_SECRET", (tmp_path / "secret").read_text())
        transport = Transport(Secret.from_environment())
        cluster.callback(transport.close)
        uplink = Uplink(transport, f"tcp://{cluster.address}", "the service")
        uplink.send("status", protocol=PROTOCOL, padding=bytes(MAX_CONTROL_BYTES))
        while not uplink.is_lost:
            assert transport.wait(GENEROUS_SECONDS)
            assert list(uplink.receive()) == []
        assert cluster.status().returncode == 0


def test_a_client_that_knows_only_the_servers_public_key_is_turned_away(tmp_path, monkeypatch):
    with Cluster(tmp_path) as cluster:
        cluster.serve()
        monkeypatch.setenv("HCCLSIM_SECRET", (tmp_path / "secret").read_text())
        real = Secret.key
        monkeypatch.setattr(Secret, "key", lambda s, role: real(s, role.replace("client", "other")))
        transport = Transport(Secret.from_environment())
        cluster.callback(transport.close)
        _, monitor = transport.connect_monitored(f"tcp://{cluster.address}")
        assert transport.wait(GENEROUS_SECONDS)
        assert next(monitor.events()) == "rejected"
