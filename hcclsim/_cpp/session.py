"""One core's run of a C++ kernel: each of its calls is served here, on the core's own greenlet."""

import copy
import ctypes
import signal
import sys
import zlib
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from hcclsim import asc, reg
from hcclsim._cpp.accesses import ScalarAccesses
from hcclsim._cpp.addresses import Addresses
from hcclsim._cpp.library import Library, Serve
from hcclsim._cpp.tags import Tag
from hcclsim._cpp.values import WORDS, Values, public, text_at, words_at
from hcclsim._data.usage import NotModelled, UsageError
from hcclsim._device.isa.register import loop_batching
from hcclsim._device.isa.register.loops import HardwareLoop
from hcclsim._device.machine.call import Call, current_core
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.errors import KernelFault
from hcclsim._job.context import current
from hcclsim.asc._tensors import GlobalAddress, LocalTensor, pointer_of
from hcclsim.reg._function import running_function
from hcclsim.reg._registers import Register

# These are the indices of a Request's words.
_HAS_SUCCEEDED, _NAME, _VALUES, _COUNT, _DEPTH, _REPLY = range(6)
_CALLERS, _MAX_DEPTH = _REPLY + WORDS, 64
_FAULTS = {
    signal.SIGFPE: "an integer division by zero",
    signal.SIGILL: "an illegal instruction, as when a function lacks its return",
}
_MOST_STACK_BYTES = 1 << 20


class CoreSession(Extension[Core]):
    def run(self, library: Library, arguments: Sequence[bytes], tilings: Sequence[bytes]) -> None:
        self._library, self._arguments = library, arguments
        self._addresses = Addresses(self.owner, current().windows, tilings)
        self._values = Values(self.owner, self._addresses)
        self._failure: BaseException | None = None
        self._function, self._loops = ExitStack(), list[tuple[HardwareLoop, Generator[int]]]()
        self._pipe_address = self._top = self._bottom = 0
        self._slots = (ctypes.c_char_p * len(arguments))(*arguments)
        self.owner.extension(ScalarAccesses).start(library, self._addresses, self)
        library.load_block_local(None)
        library.run(_SERVE, self._slots, reg.asc_get_block_idx(), reg.asc_get_block_num())
        if failure := self._failure:  # The C++ frames have unwound by now.
            self._failure = None
            with self._function:
                raise failure

    def serve(self, request: Any) -> None:
        """Serve one call. No exception may escape, since the caller is C++."""
        if self._failure:
            return
        try:
            _, name, address, count, depth = request[:_REPLY]
            library, values = self._library, self._values
            self._bottom = ctypes.addressof(request.contents)
            self._top = self._top or self._bottom
            own, caller = (
                library.save_block_local(),
                library.caller(tuple(request[_CALLERS : _CALLERS + depth])),
            )
            try:
                positional, keywords = caller(values.decode, address, count)
                function, variables = _function(name)(self, positional, address)
                self.owner.spelling = _spelling(name)
                result = caller(
                    partial(function, **keywords) if keywords else function, *positional
                )
            finally:
                self.owner.spelling = None
                library.load_block_local(own)
            for variable in variables:
                values.store(variable)
            if result is not None:
                for at, word in enumerate(values.encode(result), _REPLY + 1):
                    request[at] = word
            request[_HAS_SUCCEEDED] = True
        except BaseException as error:
            self._failure = error

    def attempt(self, callers: tuple[int, ...], stack: int, work: Callable[[], None]) -> bool:
        if not self._failure:
            self._bottom = stack - (_CALLERS + _MAX_DEPTH) * 8
            own = self._library.save_block_local()
            try:
                self._library.caller(callers)(work)
            except BaseException as error:
                self._failure = error
            self._library.load_block_local(own)
        return not self._failure

    def local_pointer(self, handle: int, position: int) -> Pointer:
        tensor = self._values.object(handle) if handle else self._values._local(0, 0, 0, position)
        return pointer_of(tensor, "a LocalTensor")

    def stack_checksum(self) -> int:
        """A checksum of the C++ variables, to tell a stuck loop from one that makes progress."""
        start = self._bottom + (_CALLERS + _MAX_DEPTH) * 8
        size = min(max(self._top - start, 0), _MOST_STACK_BYTES)
        return zlib.crc32(self._values.without_handles(ctypes.string_at(start, size & -8)))

    # The methods below are services, which the headers call as @name.

    def note_argument(self, slot: int, start: int, size: int) -> None:
        self._top = max(self._top, start + size)
        original = self._arguments[(slot - ctypes.addressof(self._slots)) // 8]
        self._addresses.note_copy(start, size, original)

    def check_tiling(self, address: GlobalAddress | None, size: int, name: str) -> None:
        if not isinstance(address, GlobalAddress):
            raise UsageError(f"the tiling for {name} is a null pointer; pass a Struct, or bytes")
        pointer = address._pointer
        if pointer.room < size or pointer.offset < 0:
            raise UsageError(short_tiling(pointer.memory.name, max(pointer.room, 0), name, size))

    def note_tiling(self, address: GlobalAddress, start: int, size: int) -> None:
        pointer = address._pointer
        ctypes.memmove(start, self._addresses.read(pointer.address, size), size)
        self._addresses.note_copy(start, size, pointer.memory.data.tobytes(), pointer.offset)

    def open_pipe(self, address: int) -> asc.TPipe:
        self._pipe_address = address
        return asc.TPipe()

    def pipe_address(self) -> int:
        if not asc.get_tpipe_ptr():
            raise UsageError("GetTPipePtr is called, but this core has no TPipe")
        return self._pipe_address

    def release(self, handle: int) -> None:
        self._values.release(handle)

    def raw_address(self, tensor: LocalTensor) -> int:
        assert tensor._pointer
        return self._addresses.of_local(tensor._pointer)

    def ub_array(self, number: int, size: int) -> int:
        return self._addresses.ub_array(Call.begin("a __ubuf__ array"), number, size)

    def enter_function(self, name: str) -> int:
        if self.owner.vector_function:
            return 2
        return int(self._function.enter_context(running_function(f"the vector function {name}")))

    def leave_function(self) -> None:
        self._function.close()
        self._values.registers.clear()
        self._values.induction_variables.clear()

    def copy_register(self, register: Register) -> Register:
        """The compiler would use one register for both, so it costs no instruction."""
        twin = type(register)()
        twin._cell = copy.copy(register._cell)
        if (function := self.owner.vector_function) and function.iteration:
            function.iteration.is_independent = False
        return twin

    def iteration(
        self, has_begun: bool, counter: int, end: int, step: int, is_straight: bool
    ) -> int:
        """Start the next iteration, and return how many the model has run as a batch before it."""
        function, variables = self.owner.vector_function, self._values.induction_variables
        if not has_begun:
            frame, iterations = sys._getframe(1), range(counter, max(end, counter + 1), step or -1)
            loop = HardwareLoop(frame.f_code, frame.f_lineno, iterations)
            can_batch = is_straight and len(iterations) >= loop_batching.FEWEST_ITERATIONS
            steps = function.run(loop, True) if can_batch else function.follow(loop)
            self._loops.append((loop, steps))
        loop, steps = self._loops[-1]
        before = loop.counter
        values = {address: variable._induction_value for address, variable in variables.items()}
        next(steps)
        skipped = max(loop.counter - before - 1, 0)
        if skipped:
            for address, value in values.items():
                if variables[address]._induction_value != value:
                    self._values.store(address)
        return skipped

    def leave_loop(self) -> None:
        self._loops.pop()[1].close()

    def lacking(self, name: str) -> None:
        raise NotModelled(f"hcclsim does not model the Ascend C call {name}")

    def fail(self, *words: str) -> None:
        raise KernelFault(" ".join(words))

    def fault(self, number: int, address: int) -> None:
        what = _FAULTS.get(signal.Signals(number))
        if not what and (near := self.owner.kernel_run.gm.resolve(address)):
            where = f"byte {near.offset} of {near.memory.name}"
            what = f"an access to {where} that hcclsim cannot follow, as by a library function"
        causes = "a null or wild pointer, or a full stack"
        raise KernelFault(f"{self.owner.name} has {what or f'a segmentation fault ({causes})'}")

    def interrupt(self, number: int, _: int) -> None:
        if callable(handler := signal.getsignal(number)):
            handler(number, sys._getframe(1))


def short_tiling(argument: str, given: int, struct: str, size: int) -> str:
    return (
        f"{argument} has {given} bytes, but the C++ struct of {struct} has {size}; give both the "
        "same members, in the same order"
    )


_Resolver = Callable[[CoreSession, list[Any], int], tuple[Callable[..., Any], Sequence[int]]]


@cache
def _function(address: int) -> _Resolver:
    """A resolver, which returns the function to call and the C++ variables that it may change."""
    name = text_at(address).partition(" as ")[0]
    if name[0] == "@":
        return lambda session, *_: (getattr(session, name[1:]), ())
    if name[0] == ".":
        return lambda _, given, __: (getattr(given.pop(0), name[1:]), ())
    function, counts = public(name), name.startswith("asc_update_mask")
    if not (counts or "postupdate" in name):
        return lambda *_: (function, ())

    def by_reference(session: CoreSession, given: list[Any], values: int) -> Any:
        words, kind = words_at(values, len(given) * WORDS), Tag.UNSIGNED if counts else Tag.POINTER
        variables = [
            d for tag, d in zip(words[::WORDS], words[4::WORDS], strict=True) if d and tag == kind
        ]
        if counts and variables:
            given[0] = session._values.count(variables[0])
        return function, [each for each in variables if each in session._values.induction_variables]

    return by_reference


@cache
def _spelling(address: int) -> str | None:
    """A header writes "function as Name" if the source has called it by another name."""
    return text_at(address).partition(" as ")[2] or None


def _session() -> CoreSession:
    return current_core("a C++ kernel").extension(CoreSession)


_SERVE = Serve(lambda request: _session().serve(request))


def stack_checksum() -> int:
    return _session().stack_checksum()
