"""Runs an operator on the npu: relabel its arguments, run the CPU's kernel, relabel the results."""

import functools
from typing import Any, NoReturn

import torch

from hcclsim._torch import in_flight, internals
from hcclsim._torch.device import indices, memory, precision, random
from hcclsim._torch.device.errors import DeviceError

_Key = internals.DispatchKey
# These have had their turn on the npu's side, or do not apply to an npu tensor.
_KEYS_ABOVE_KERNEL = (
    internals.DispatchKeySet(_Key.AutocastCPU)
    .add(_Key.AutogradFunctionality)
    .add(_Key.ADInplaceOrView)
)


class Operator:
    """What the schema of one overload says about running it."""

    def __init__(self, overload: Any) -> None:
        schema = internals.schema_of(overload)
        self.overload = overload
        self.name: str = schema.name.removeprefix("aten::")
        self.argument_names = [each.name for each in schema.arguments]
        self.written = {each.name for each in schema.arguments if each.is_write}
        self.tensors = {each.name for each in schema.arguments if "Tensor" in str(each.type)}
        self.host_arguments = internals.HOST_ARGUMENTS.get(self.name, ())
        self.function = overload
        if self.name in precision.CUBE_OPERATORS and not schema.overload_name:
            self.function = functools.partial(precision.run_widened, overload)
        self.takes_generator = any(
            each.name == "generator" and each.kwarg_only for each in schema.arguments
        )
        self.is_random = torch.Tag.nondeterministic_seeded in overload.tags
        self.has_cpu_kernel = internals.has_kernel(overload.name(), "CPU")


_operator_of = functools.cache(Operator)


def run_on_cpu(overload: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The npu's kernel for every operator that has none of its own."""
    operator = _operator_of(overload)
    if not operator.has_cpu_kernel:
        raise DeviceError(
            f"{overload.name()} cannot run on the simulated npu: it has a kernel neither for "
            "the npu (PrivateUse1) nor for the CPU"
        )
    with internals.without_torch_function(), internals.excluding_keys(_KEYS_ABOVE_KERNEL):
        call = _Call(operator)
        try:
            return call.run(args, kwargs)
        except RuntimeError as error:
            if not call.written or "not resizable" not in str(error):
                raise
        # An output must grow, and memory that NumPy has seen cannot. So it moves first.
        for tensor, _ in call.written:
            storage = tensor.untyped_storage()
            memory.resize_storage(storage, storage.nbytes())
        return _Call(operator).run(args, kwargs)


class _Call:
    __slots__ = "function", "index", "on_cpu", "operator", "pairs", "stray", "written"

    def __init__(self, operator: Operator) -> None:
        self.operator = operator
        self.function = operator.function
        self.index: int | None = None
        self.on_cpu: dict[int, torch.Tensor] = {}  # by the id of the npu tensor
        self.pairs: list[tuple[torch.Tensor, torch.Tensor]] = []  # on the npu, and on the CPU
        self.written: list[tuple[torch.Tensor, torch.Tensor]] = []
        self.stray: tuple[str, torch.device] | None = None  # an argument on another device

    def run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        operator = self.operator
        cpu_args = list(map(self._argument, operator.argument_names, args))
        cpu_kwargs = {name: self._argument(name, value) for name, value in kwargs.items()}
        index = indices.current_device() if self.index is None else self.index
        if self.stray:
            self._refuse_mix(index, *self.stray)
        if operator.is_random:
            if operator.takes_generator and cpu_kwargs.get("generator") is None:
                cpu_kwargs["generator"] = random.default_generator(index)
            with random.drawing(index, operator.name, cpu_args, cpu_kwargs):
                result = self.function(*cpu_args, **cpu_kwargs)
        else:
            result = self.function(*cpu_args, **cpu_kwargs)
        for tensor, on_cpu in self.written:
            _follow_resize(tensor, on_cpu)
        return self._result(result, index)

    def _argument(self, name: str, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return self._tensor(name, value)
        if name in self.operator.tensors:
            if isinstance(value, list | tuple):
                return [each if each is None else self._argument(name, each) for each in value]
            if value is not None:  # Only the choice between overloads accepts a number here.
                self.function = self.operator.overload.overloadpacket
        elif isinstance(value, torch.device) and value.type == indices.NPU:
            self.index = indices.index_of(value)
            return memory.CPU
        elif name == "pin_memory" and value:
            raise DeviceError("only CPU tensors can be pinned; leave out pin_memory=True")
        return value

    def _tensor(self, name: str, tensor: torch.Tensor) -> torch.Tensor:
        operator = self.operator
        is_written = name in operator.written
        if tensor.is_cpu or tensor.is_meta:
            may_stay = name in operator.host_arguments or not (tensor.dim() or is_written)
            if tensor.is_meta or not may_stay:
                self.stray = name, tensor.device
            return tensor
        index = tensor.get_device()
        if self.index is None:
            self.index = index
        elif index != self.index:
            self.stray = name, tensor.device
        if in_flight.buffers:
            memory.check_in_flight(tensor, is_written, operator.name)
        on_cpu = self.on_cpu.get(id(tensor))
        if on_cpu is None:  # Some kernels ask whether two arguments are the same tensor.
            on_cpu = self.on_cpu[id(tensor)] = memory.as_cpu(tensor)
        self.pairs.append((tensor, on_cpu))
        if is_written:
            self.written.append((tensor, on_cpu))
        return on_cpu

    def _result(self, value: Any, index: int) -> Any:
        if isinstance(value, list | tuple):
            return type(value)([self._result(each, index) for each in value])
        if not isinstance(value, torch.Tensor):
            return value
        for tensor, on_cpu in self.written:
            if value is on_cpu:
                return tensor
        if not is_dense(value):
            refuse_special_tensors(self.operator.overload)
        host = value.untyped_storage()
        for tensor, on_cpu in self.pairs:
            if on_cpu.untyped_storage() is host:
                return memory.view_like(value, tensor.untyped_storage())
        return memory.as_npu(value, index)

    def _refuse_mix(self, index: int, name: str, device: torch.device) -> NoReturn:
        # Libraries search for the first words, which are torch's and torch_npu's.
        raise DeviceError(
            "Expected all tensors to be on the same device, but found at least two devices, "
            f"npu:{index} and {device}: the argument '{name}' of {self.operator.name} is on "
            f"{device}. Move the tensors to one device with .to()"
        )


def _follow_resize(tensor: torch.Tensor, on_cpu: torch.Tensor) -> None:
    """A kernel may give its output another shape, and more memory."""
    storage, host = tensor.untyped_storage(), on_cpu.untyped_storage()
    if host.data_ptr() != storage.data_ptr():
        memory.move_storage(storage, host)
    elif tensor.shape == on_cpu.shape and tensor.stride() == on_cpu.stride():
        return
    memory.set_layout(tensor, storage, on_cpu.storage_offset(), on_cpu.shape, on_cpu.stride())


def is_dense(tensor: torch.Tensor) -> bool:
    return tensor.layout is torch.strided and not (tensor.is_quantized or tensor.is_nested)


def refuse_special_tensors(overload: Any, /, *args: Any, **kwargs: Any) -> NoReturn:
    raise DeviceError(
        f"the simulated npu has only dense tensors, but {overload.name()} takes or makes a "
        "sparse, quantized or nested one; do this step on the CPU"
    )
