"""Reads a cluster's shape from a rank table. Its addresses are never read, let alone contacted."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from hcclsim._data.usage import UsageError
from hcclsim._data.user_files import BadFile, read_text

_MAX_BYTES = 16 << 20


@dataclass(frozen=True)
class Cluster:
    path: str
    servers: tuple[int, ...]  # for each rank, its server's number
    # For each rank, its pod's number. If empty, servers fill the chip's pods in order.
    pods: tuple[int, ...] = ()


class _JsonObject(NamedTuple):
    """A JSON object, and where it stands in the file."""

    fields: dict[str, Any]
    place: str = ""

    def at(self, key: str) -> str:
        return f"{self.place}.{key}".removeprefix(".")

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        if (
            isinstance(value, bool)
            or not isinstance(value, str | int | float)
            or not str(value).strip()
        ):
            raise BadFile(
                f"{self.at(key)} is {'missing' if value is None else 'empty or malformed'}"
            )
        return str(value).strip()

    def number(self, key: str) -> int:
        text = self.text(key)
        if not re.fullmatch(r"[0-9]{1,18}(\.0*)?", text):
            raise BadFile(f"{self.at(key)} must be a whole number, not {text!r}")
        return int(text.partition(".")[0])

    def children(self, key: str) -> list["_JsonObject"]:
        items = self.fields.get(key)
        if not items or not isinstance(items, list) or not all(isinstance(i, dict) for i in items):
            raise BadFile(f"{self.at(key)} must be a list of one or more objects")
        return [_JsonObject(item, f"{self.at(key)}[{index}]") for index, item in enumerate(items)]

    def check_count(self, key: str, actual: int) -> None:
        if self.fields.get(key) not in (None, "") and self.number(key) != actual:
            raise BadFile(f"{self.at(key)} is {self.number(key)}, but the table lists {actual}")


class _DeviceEntry(NamedTuple):
    entry: _JsonObject
    server: str
    pod: int | None = None  # With None, its server is a pod of its own.


def read_rank_table(path: str) -> Cluster:
    try:
        table = _load(path)
        if str(table.fields.get("status") or "completed").strip().lower() != "completed":
            raise BadFile(f"status is {table.fields['status']!r}, not 'completed'")
        reader = next((read for key, read in _FORMATS.items() if key in table.fields), None)
        if reader is None:
            raise BadFile(f"it has none of {', '.join(_FORMATS)}")
        devices = _by_rank(list(reader(table)))
        pods = [each.server if each.pod is None else each.pod for each in devices]
        return Cluster(path, _numbered([each.server for each in devices]), _numbered(pods))
    except BadFile as fault:
        raise UsageError(f"the rank table {path!r} cannot be used: {fault}") from None


def _load(path: str) -> _JsonObject:
    text = read_text(path, _MAX_BYTES)
    try:
        table = json.loads(text)
    except json.JSONDecodeError as error:
        is_comment = text[error.pos :].startswith(("//", "/*", "#"))
        reason = "JSON has no comments; remove this one" if is_comment else error.msg.lower()
        raise BadFile(f"line {error.lineno}, column {error.colno}: {reason}") from None
    except (RecursionError, ValueError):
        raise BadFile("it is nested too deeply, or has an endless number") from None
    if not isinstance(table, dict):
        raise BadFile("it must be one JSON object")
    return _JsonObject(table)


def _server_list(table: _JsonObject) -> Iterator[_DeviceEntry]:
    """Versions 1.0 and 1.2."""
    servers = table.children("server_list")
    table.check_count("server_count", len(servers))
    _require_distinct([(server.text("server_id"), server) for server in servers], "server_id")
    devices = {server.text("server_id"): server.children("device") for server in servers}
    for listed in devices.values():
        _require_distinct([(each.number("device_id"), each) for each in listed], "device_id")
    pods = table.children("super_pod_list") if table.fields.get("super_pod_list") else []
    members = [[(s.text("server_id"), s) for s in pod.children("server_list")] for pod in pods]
    _require_distinct([member for pod in members for member in pod], "server_id")
    for pod in members:
        for name, member in pod:
            if name not in devices:
                raise BadFile(f"{member.at('server_id')} is {name!r}, which server_list lacks")
        in_pod = [each for name, _ in pod for each in devices[name]]
        _require_distinct(
            [(each.number("super_device_id"), each) for each in in_pod], "super_device_id"
        )
    pod_of = {name: number for number, pod in enumerate(members) for name, _ in pod}
    for name, listed in devices.items():
        yield from (_DeviceEntry(each, name, pod_of.get(name)) for each in listed)


def _rank_list(table: _JsonObject) -> Iterator[_DeviceEntry]:
    """Version 2.0: ranks that share a layer 0 network are one server."""
    ranks = table.children("rank_list")
    table.check_count("rank_count", len(ranks))
    for rank in ranks:
        lowest = [level for level in rank.children("level_list") if level.number("net_layer") == 0]
        if not lowest:
            raise BadFile(f"{rank.at('level_list')} has no net_layer 0")
        yield _DeviceEntry(rank, lowest[0].text("net_instance_id"))


def _group_list(table: _JsonObject) -> Iterator[_DeviceEntry]:
    """The first generation's format. An instance with a pod_name has no rank_id of its own."""
    groups = table.children("group_list")
    table.check_count("group_count", len(groups))
    rank = 0
    for group in groups:
        instances = group.children("instance_list")
        group.check_count("instance_count", len(instances))
        for instance in instances:
            rank = instance.number("rank_id") if "rank_id" in instance.fields else rank
            for _ in instance.children("devices"):
                yield _DeviceEntry(
                    _JsonObject({"rank_id": rank}, instance.place), instance.text("server_id")
                )
                rank += 1


_FORMATS = {"server_list": _server_list, "rank_list": _rank_list, "group_list": _group_list}


def _require_distinct(values: list[tuple[Any, _JsonObject]], key: str) -> None:
    seen: dict[object, _JsonObject] = {}
    for value, entry in values:
        if (first := seen.setdefault(value, entry)) is not entry:
            raise BadFile(f"{first.at(key)} and {entry.at(key)} are both {value!r}")


def _by_rank(devices: list[_DeviceEntry]) -> list[_DeviceEntry]:
    _require_distinct([(each.entry.number("rank_id"), each.entry) for each in devices], "rank_id")
    devices.sort(key=lambda device: device.entry.number("rank_id"))
    last = devices[-1].entry
    if last.number("rank_id") >= len(devices):
        raise BadFile(
            f"{last.at('rank_id')} is {last.number('rank_id')}, but {len(devices)} ranks must be "
            f"numbered 0 to {len(devices) - 1}"
        )
    return devices


def _numbered(names: list[Any]) -> tuple[int, ...]:
    numbers: dict[Any, int] = {}
    return tuple(numbers.setdefault(name, len(numbers)) for name in names)
