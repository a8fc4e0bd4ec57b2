"""Runs a project's InferShape, InferDataType and tiling functions, and reports their failures.

They run in a process of their own, so that no crash or stray write can harm the rank. It stays
between calls, as do its static variables.
"""

import os
import sys
import threading
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from hcclsim._cpp.host.platform import platform_entries
from hcclsim._cpp.host.process import BadCall, HostProcess, ProgramEnded, TilingOverrun
from hcclsim._cpp.host.reports import Line, fail, read_crash, warn
from hcclsim._cpp.host.template_keys import TemplateInstance
from hcclsim._cpp.structs import name_in
from hcclsim._data.hccl import MAX_TILING_BYTES
from hcclsim._data.usage import NotModelled
from hcclsim._job.context import chip
from hcclsim._rules.job import BAD_CALL, NOT_MODELLED
from hcclsim._rules.operator import ATTRIBUTE_MISREAD, HOST_CRASH, TILING_FAILED, TILING_OVERRUN

# By the names of attribute_type in contexts.h.
_READ_AS = {
    "String": "text",
    "Float": "a float",
    "double": "a double",
    "Int": "an integer",
    "List": "a list",
}


class Node(NamedTuple):
    """One call, as read_node in main.cpp takes it."""

    operator: str
    inputs: list[list[Any]]  # the tensors of each parameter
    outputs: list[list[Any]]
    attributes: list[Any]
    attribute_types: list[tuple[str, str]]  # each with its name
    input_names: list[str]


class TilingResult(NamedTuple):
    data: bytes
    struct: str | None  # the name of the struct that the data was written as
    key: int
    instance: TemplateInstance | None  # if the key is a template's
    blocks: int
    workspace: int
    needs_atomic: bool
    lines: dict[str, Line]  # where the key, the blocks and the workspace were set


class HostProgram:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._process: HostProcess | None = None
        self._conditions: object = None  # what that process was started for
        self._started: dict[str, Any] = {}
        self._lock = threading.RLock()

    def describe(self) -> dict[str, Any]:
        """What the project registers. No process is left, since ranks may be forked from here."""
        self._running().stop()
        return self._started

    def infer(self, node: Node) -> list[tuple[int, tuple[int, ...] | None]]:
        """The type and the shape of each output."""
        outputs: list[tuple[int, tuple[int, ...] | None]] = self._run("infer", node)["outputs"]
        return outputs

    def tile(self, node: Node) -> TilingResult:
        answer = self._run("tile", node, MAX_TILING_BYTES)
        if answer["overruns"]:
            # With no more room than its size, the write that overruns faults, which gives its line.
            size = len(answer["data"])
            self._run("tile", node, size)
            _fail_for_overrun(node, size, [], "")
        assert self._process
        return TilingResult(
            answer["data"],
            answer["struct"] and name_in(answer["struct"]),
            answer["key"],
            self._process.services.instances.get(answer["key"]),
            answer["blocks"],
            answer["workspace"],
            answer["needs_atomic"],
            answer["lines"],
        )

    def _running(self) -> HostProcess:
        """Host code may read the environment, so a change to that needs a new process."""
        conditions = chip(), os.environb.copy()
        if not (self._process and self._process.is_usable and conditions == self._conditions):
            self._process, self._conditions = HostProcess(self.path), conditions
            request = "start", platform_entries(chip()), MAX_TILING_BYTES
            self._started = self._ask(self._process, request, None)
        return self._process

    def _run(self, function: str, node: Node, *more: int) -> dict[str, Any]:
        with self._lock:
            return self._ask(self._running(), (function, node, *more), node)

    def _ask(self, process: HostProcess, request: Any, node: Node | None) -> dict[str, Any]:
        try:
            answer = process.ask(*request)
        except BaseException as failure:
            log = "".join(process.take_output())
            process.stop()
            if isinstance(failure, BadCall):
                _fail_for_bad_call(failure, log)
            if isinstance(failure, ProgramEnded):
                self._fail_for_crash(failure.record, request, node, log)
            raise
        output, errors = process.take_output()
        if node:
            _report_problems(answer, node, output + errors)
        if output or errors:
            sys.stdout.write(output)
            sys.stderr.write(errors)
        return dict(answer)

    def _fail_for_crash(self, record: bytes, request: Any, node: Node | None, log: str) -> NoReturn:
        who = f"{node.operator}'s host code" if node else "the project's host code"
        if not record:
            fail(HOST_CRASH, f"{who} is killed, or ends without a word", log=log)
        cause, address, stack = read_crash(self.path, record)
        if node and address is not None:
            # main.cpp puts unreadable memory after the tiling, and then one piece for each input.
            piece = (address - self._started["tiling_end"]) // self._started["unreadable_bytes"]
            if piece == 0 and request[0] == "tile":
                _fail_for_overrun(node, request[2], stack, log)
            if 0 < piece <= len(node.input_names):
                name = node.input_names[piece - 1]
                message = f"{who} reads the data of the input '{name}', which is on the device"
                hint = "mark that input with ValueDepend in the OpDef"
                fail(HOST_CRASH, message, [stack], hint, log)
        fail(HOST_CRASH, f"{who} {cause}", [stack], log=log)


def _report_problems(answer: dict[str, Any], node: Node, log: str) -> None:
    for index, read_as, line in answer["misreads"]:
        name, kind = node.attribute_types[index]
        message = (
            f"{node.operator}'s attribute {index} is the {kind} {name!r}, but is read as "
            f"{_READ_AS[read_as]}"
        )
        warn(ATTRIBUTE_MISREAD, message, line, "attributes count from 0, in the OpDef's order")
    if "failed" in answer:
        message = f"{node.operator}'s {answer['failed']} returns a failure"
        places = [[each] for each in answer["returns"]]
        hint = "" if places else "check that each of its paths ends in a return"
        fail(TILING_FAILED, message, places, hint, log)


def _fail_for_overrun(node: Node, size: int, stack: list[Line], log: str) -> NoReturn:
    message = f"{node.operator}'s tiling function goes past the {size} bytes of its tiling"
    hint = "" if size else "give the size with GetRawTilingData()->SetDataSize"
    fail(TILING_OVERRUN, message, [stack], hint, log)


def _fail_for_bad_call(call: BadCall, log: str) -> NoReturn:
    rules = {TilingOverrun: TILING_OVERRUN, NotModelled: NOT_MODELLED}
    fail(rules.get(type(call.mistake), BAD_CALL), str(call.mistake), [[call.line]], log=log)
