"""One core's run of a C++ kernel: each of its calls is served here, on the core's own greenlet."""

import copy
import ctypes
import linecache
import re
import signal
import sys
import zlib
from collections.abc import Callable, Generator
from contextlib import ExitStack
from typing import Any

from hcclsim._cpp.compiler.register_calls import NAMESPACES
from hcclsim._cpp.generate.tags import Target
from hcclsim._cpp.runtime.accesses import ScalarAccesses
from hcclsim._cpp.runtime.addresses import Addresses
from hcclsim._cpp.runtime.arguments import PlacedArguments, short_tiling
from hcclsim._cpp.runtime.gdb_view import GdbView
from hcclsim._cpp.runtime.library import ILLEGAL_INSTRUCTION, SEGMENTATION_FAULT, Library
from hcclsim._cpp.runtime.requests import REPLY, REQUEST_BYTES, CallShape, constructor
from hcclsim._cpp.runtime.struct_check import check_struct, first_member_past
from hcclsim._cpp.runtime.values import MEMORY, Values
from hcclsim._cpp.structs import name_in
from hcclsim._data.dtypes import uint8
from hcclsim._data.usage import NotModelled, UsageError
from hcclsim._device.isa.debugging import console
from hcclsim._device.isa.register import loop_batching
from hcclsim._device.isa.register.loops import HardwareLoop
from hcclsim._device.isa.register.micro_api.table import PREFIX
from hcclsim._device.isa.register.registers import Register
from hcclsim._device.isa.table.instruction import Api, Instruction
from hcclsim._device.isa.tensors import GlobalAddress, LocalTensor, pointer_of, report_missing_size
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.errors import KernelFault
from hcclsim._diagnostics.source import CallSite, at_cpp_site, frames_of, here
from hcclsim._job.context import current
from hcclsim.reg._function import enter_function

_Serve = ctypes.PYFUNCTYPE(None, ctypes.c_uint64, ctypes.c_int64, ctypes.c_int64)
_MAX_OPCODES = 1 << 16
_FAULTS = {
    signal.SIGFPE: "an integer division by zero",
    signal.SIGILL: ILLEGAL_INSTRUCTION,
    signal.SIGTRAP: ILLEGAL_INSTRUCTION,
}
_MAX_STACK_BYTES = 1 << 20
_SCOPES = "__VEC_SCOPE__", "VF_CALL"
# What `enter_function` answers; see VectorFunction in registers.h.
_SKIPPED, _ENTERED, _NESTED = 0, 1, 2


def _as_written(instruction: Instruction, site: CallSite) -> str:
    """The call's name as its line spells it: with Reg::, with MicroAPI::, or with neither."""
    if instruction.api is not Api.REG:
        return instruction.name
    name = instruction.name.removeprefix(PREFIX)
    lines = (linecache.getline(frame.file, frame.line) for frame in frames_of(site)[:1])
    found = re.search(rf"\b(?:{'|'.join(NAMESPACES)})::{name}\b", next(lines, ""))
    return found[0] if found else name


class CoreSession(Extension[Core]):
    def run(self, library: Library, placed: PlacedArguments) -> None:
        arguments = placed.values
        self._library, self._arguments, self._structs = library, arguments, placed.structs
        self._addresses = Addresses(self.owner, current().windows, placed.tilings)
        self._values = Values(self.owner, self._addresses)
        self._failure: BaseException | None = None
        self._function = ExitStack()  # It ends the vector function that is running.
        self._loops: list[tuple[HardwareLoop, Generator[int]]] = []
        self._top = self._bottom = 0  # The kernel's variables lie between these on the stack.
        self._slots = (ctypes.c_char_p * len(arguments))(*arguments)
        self.owner.extension(ScalarAccesses).start(library, self._addresses, self)
        library.load_block_local(None)
        core = self.owner
        device = core.kernel_run.device
        self._is_debugged = device.options.debug == device.rank
        self._view: GdbView | None = None
        launch = _Serve(self._serve), self._slots, core.block, core.kernel_run.blocks
        if self._is_debugged and device.options.gdb:
            self._view = view = GdbView(core, current().windows, self._values)
            library.run_for_gdb(*launch, view.text, view.stack_gap)
        else:
            library.run(*launch)
        if failure := self._failure:  # The C++ frames have unwound by now.
            self._failure = None
            with self._function:
                raise failure

    def _serve(self, opcode: int, request: int, values: int) -> None:
        """Serve one call. No exception may escape, since the caller is C++."""
        if self._failure:
            return
        library = self._library
        block_local = library.has_block_local and library.save_block_local()
        try:
            shape = library.decoded.get(opcode) or self._decode(opcode, request, values)
            self._bottom = request + REQUEST_BYTES
            result = at_cpp_site(shape.source, self.stack_checksum, self._perform, shape, values)
            words = (0, 0, 0) if result is None else self._values.encode(result)
            REPLY.pack_into(MEMORY, request, True, *words)
            if self._view:
                self._view.refresh()
        except BaseException as error:
            self._failure = error
        if block_local:
            library.load_block_local(block_local)

    def _decode(self, opcode: int, request: int, values: int) -> CallShape:
        decoded = self._library.decoded
        if len(decoded) == _MAX_OPCODES:
            decoded.clear()
        decoded[opcode] = shape = CallShape(self._library, request, values)
        if shape.instruction:
            shape.name = _as_written(shape.instruction, shape.source)
        return shape

    def _perform(self, shape: CallShape, address: int) -> Any:
        core, values, instruction = self.owner, self._values, shape.instruction
        arguments = shape.arguments(values, address)
        if instruction is None:
            if shape.target is Target.SERVICE:
                return getattr(self, shape.name)(*arguments)
            return constructor(shape.name)(*arguments)
        call = Call(shape.name, core, shape.source)
        if not core.vector_function:
            return instruction.run(call, arguments)
        before = values.variables_among(arguments)
        result = instruction.run(call, arguments)
        values.store_changes(before)
        return result

    def attempt(self, callers: tuple[int, ...], stack: int, work: Callable[[], None]) -> bool:
        """Do work for the C++ code whose variables start at `stack`. False once it has failed."""
        if not self._failure:
            library, self._bottom = self._library, stack
            block_local = library.save_block_local()
            try:
                at_cpp_site(library.call_site(callers), self.stack_checksum, work)
                if self._view:
                    self._view.refresh()
            except BaseException as error:
                self._failure = error
            library.load_block_local(block_local)
        return not self._failure

    def local_pointer(self, handle: int, position: int) -> Pointer:
        values = self._values
        tensor = values.object(handle) if handle else values.local_tensor(0, 0, position, uint8)
        return pointer_of(tensor, "a LocalTensor")

    def stack_checksum(self) -> int:
        """A checksum of the C++ variables, to tell a stuck loop from one that makes progress."""
        start = self._bottom
        size = min(max(self._top - start, 0), _MAX_STACK_BYTES)
        return zlib.crc32(self._values.without_handles(ctypes.string_at(start, size & -8)))

    # The methods below are services, which the headers call by name.

    def note_stack(self, top: int) -> None:
        self._top = top

    def note_argument(self, slot: int, start: int, size: int) -> None:
        original = self._arguments[(slot - ctypes.addressof(self._slots)) // 8]
        self._addresses.note_copy(start, size, original)

    def check_tiling(
        self, address: GlobalAddress | None, size: int, name: str, signature: str
    ) -> None:
        if not isinstance(address, GlobalAddress):
            raise UsageError(f"the tiling for {name} is a null pointer; pass a Struct, or bytes")
        pointer, binary, struct = address._pointer, self._library.path, name_in(signature)
        label = pointer.memory.name
        if pointer.offset == 0 and (given := self._structs.get(pointer.memory)):
            check_struct(self.owner.kernel_run.findings, label, given, binary, struct)
        if pointer.room < size or pointer.offset < 0:
            room = max(pointer.room, 0)
            missing = first_member_past(room, binary, struct)
            raise UsageError(short_tiling(label, room, name, size, missing))

    def note_tiling(self, address: GlobalAddress, start: int, size: int) -> None:
        pointer = address._pointer
        ctypes.memmove(start, self._addresses.read(pointer.address, size), size)
        self._addresses.note_copy(start, size, pointer.memory.data.tobytes(), pointer.offset)

    def refuse(self, message: str) -> None:
        raise UsageError(message)

    def lacks_size(self) -> None:
        report_missing_size()

    def release(self, handle: int) -> None:
        self._values.release(handle)

    def raw_address(self, tensor: LocalTensor) -> int:
        assert tensor._pointer
        return self._addresses.of_local(tensor._pointer)

    def ub_array(self, number: int, size: int) -> int:
        return self._addresses.ub_array(Call.begin("a __ubuf__ array"), number, size)

    def enter_function(self, name: str, signature: str, *arguments: tuple[int, int]) -> int:
        if self.owner.vector_function:
            return _NESTED
        inputs = (signature, self._addresses.key(arguments)) if signature else None
        if running := enter_function(
            name if name in _SCOPES else f"the vector function {name}", inputs
        ):
            self._function.enter_context(running)
        return _SKIPPED if running is None else _ENTERED

    def leave_function(self) -> None:
        self._function.close()
        self._values.registers.clear()
        self._values.induction_variables.clear()

    def copy_register(self, register: Register) -> Register:
        """The compiler would use one register for both, so it costs no instruction."""
        twin = type(register)()
        twin._cell = copy.copy(register._cell)
        if (function := self.owner.vector_function) and function.port.trace:
            function.port.trace.can_replay = False
        return twin

    def iteration(
        self, has_begun: bool, counter: int, end: int, step: int, is_straight: bool
    ) -> int:
        """Start the next iteration, and return how many the model has run as a batch before it."""
        function = self.owner.vector_function
        if function is None:  # A plain function that has register code is not always called in one.
            return 0
        if not has_begun:
            iterations = range(counter, max(end, counter + 1), step or -1)
            loop = HardwareLoop(frames_of(here())[0], iterations)
            can_batch = is_straight and len(iterations) >= loop_batching.FEWEST_ITERATIONS
            can_batch &= not self._is_debugged  # A batch would pass over breakpoints.
            steps = function.run(loop, True) if can_batch else function.follow(loop)
            self._loops.append((loop, steps))
        loop, steps = self._loops[-1]
        before = loop.counter
        variables = self._values.variables_among([*self._values.induction_variables.values()])
        next(steps)
        if skipped := max(loop.counter - before - 1, 0):
            self._values.store_changes(variables)
        return skipped

    def leave_loop(self) -> None:
        if self.owner.vector_function:
            self._loops.pop()[1].close()

    def lacking(self, name: str) -> None:
        raise NotModelled(f"hcclsim does not model the Ascend C call {name}")

    def print(self, address: int, length: int) -> None:
        console.write(self.owner, ctypes.string_at(address, length).decode(errors="replace"))

    def fail(self, *words: str) -> None:
        raise KernelFault(" ".join(words))

    def fault(self, number: int, address: int) -> None:
        what = _FAULTS.get(signal.Signals(number))
        if not what and (near := self.owner.kernel_run.gm.resolve(address)):
            where = f"byte {near.offset} of {near.memory.name}"
            what = f"an access to {where} that hcclsim cannot follow, as by a library function"
        raise KernelFault(f"{self.owner.name} has {what or SEGMENTATION_FAULT}")

    def interrupt(self, number: int, _: int) -> None:
        if callable(handler := signal.getsignal(number)):
            handler(number, sys._getframe(1))
