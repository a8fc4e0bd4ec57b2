"""`load_operator`: an operator project as a function of arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hcclsim._cpp.compiler.build import build
from hcclsim._cpp.compiler.build_request import (
    PROGRAM,
    AnyPath,
    HostRequest,
    absolute_paths,
    include_folders,
    macros,
    source_file,
)
from hcclsim._cpp.compiler.toolchain import Compiler
from hcclsim._cpp.host.platform import CONFIG_NAMES
from hcclsim._cpp.host.program import HostProgram, TilingResult
from hcclsim._cpp.host.reports import fail, warn
from hcclsim._cpp.operator.attributes import encode_attributes, groups_of
from hcclsim._cpp.operator.definition import Definition, choose_operator, definition_of
from hcclsim._cpp.operator.kernels import Kernels, KernelSettings, type_macros
from hcclsim._cpp.operator.project import Project
from hcclsim._cpp.operator.signature import signature_of, sort_inputs, sort_outputs
from hcclsim._cpp.operator.tensors import Tensors
from hcclsim._cpp.operator.tilings import RegisteredTilings
from hcclsim._cpp.operator.unwritten import check_outputs
from hcclsim._cpp.structs import HostBytes, find_struct
from hcclsim._data.enums import KernelType
from hcclsim._data.structs import Struct
from hcclsim._data.usage import instance, member
from hcclsim._data.workspace import SYSTEM_WORKSPACE_BYTES, Workspace
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import chip, current
from hcclsim._job.launch import MAX_BLOCKS, Launch
from hcclsim._rules.operator import CHIP_NOT_CONFIGURED, NO_SYSTEM_WORKSPACE, TILING_FAILED

_TILING_UNIT = 8  # The framework pads a tiling to a multiple of this many bytes.


def load_operator(
    folder: AnyPath,
    name: str | None = None,
    *,
    kernel_type: KernelType | None = None,
    include_dirs: Iterable[AnyPath] = (),
    defines: Mapping[str, object] | None = None,
    auto_sync: bool | None = None,
    host_sources: Iterable[AnyPath] | None = None,
) -> "Operator":
    """Compile the host code of the project in `folder`, which has `op_host/` and `op_kernel/`.

    `name` chooses among several operators. The options are those of `load_kernel`, and add to what
    `op_kernel/CMakeLists.txt` says. `host_sources` replaces the list of files in `op_host/`.
    """
    project = Project(folder)
    settings = KernelSettings(
        None if kernel_type is None else member(kernel_type, KernelType, "kernel_type"),
        include_folders(include_dirs),
        macros(defines),
        None if auto_sync is None else instance(auto_sync, bool, "auto_sync"),
        Compiler.find(),
    )
    listed = () if host_sources is None else absolute_paths(host_sources, "host_sources")
    request = HostRequest(
        str(project.host),
        tuple(source_file(each, "a source") for each in listed) or project.host_sources(),
        None if name is None else instance(name, str, "name"),
        (*project.host_include_dirs(), *settings.include_dirs),
        settings.defines,
        settings.compiler,
    )
    with current().mailbox.attended():  # Otherwise the wait for the compiler counts as blocked.
        program = HostProgram(build(request) / PROGRAM)
    return Operator(project, program, name, settings)


@dataclass(frozen=True)
class OperatorCall:
    """What the host code chose for one call of an operator, and what its kernel then did."""

    __module__ = "hcclsim"

    tiling: Struct | bytes  # It is bytes if the host code did not write it as one struct.
    tiling_key: int
    blocks: int
    workspace_size: int  # as the tiling function asked for it, with the system's part
    defines: Mapping[str, str]  # DTYPE_X and FORMAT_X for each input and output
    kernel_type: KernelType | None = None  # known once the kernel is compiled
    launch: Launch | None = None


class Operator:
    """What `load_operator` returns. `op(*inputs, out=None, **attributes)` runs it.

    Inputs go by position or by their OpDef names, and attributes by name. It returns the output,
    or a tuple of them. `last_call` then tells what was chosen, also if the launch has failed.
    """

    __module__ = "hcclsim"

    def __init__(
        self, _project: Project, _program: HostProgram, _name: str | None, _settings: KernelSettings
    ) -> None:
        self._program, self._registered = _program, _program.describe()
        self.name = choose_operator(self._registered, _name, str(_project.folder))
        self.last_call: OperatorCall | None = None
        self._definitions: dict[str, Definition] = {}  # by chip
        tilings = RegisteredTilings(_program.path, self._registered["tilings"], self.name)
        self._tilings, self._kernels = tilings, Kernels(_project, _settings, tilings)
        self._definition()

    def __repr__(self) -> str:
        return f"<operator {signature_of(self._definition())}>"

    def __call__(self, /, *inputs: Any, out: Any = None, **named: Any) -> Any:
        current().require_host_code("an operator")
        self.last_call = None
        definition = self._definition()
        tensors, result = self._run_host_code(inputs, out, named)
        self.last_call = call = self._describe(tensors, result)
        groups = groups_of(definition, named)
        _check_blocks(definition, result)
        kernel = self._kernels.choose(definition, call.defines, result)
        self.last_call = call = replace(call, kernel_type=kernel._program().kernel_type)
        if result.needs_atomic:
            tensors.initialise_outputs()
        tiling = call.tiling if isinstance(call.tiling, Struct) else self._padded(result.data)
        arguments = *tensors.kernel_arguments(), _user_workspace(definition, result), tiling
        self.last_call = replace(call, launch=kernel[result.blocks](*arguments, groups=groups))
        check_outputs(tensors.to_be_filled)
        outputs = [tensors.values[each] for each in definition.outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def tile(self, /, *inputs: Any, out: Any = None, **named: Any) -> OperatorCall:
        """Run only the host code of a call. The kernel is not compiled."""
        return self._describe(*self._run_host_code(inputs, out, named))

    def _padded(self, data: bytes) -> HostBytes:
        tiling = HostBytes(data + bytes(-len(data) % _TILING_UNIT))
        tiling.program = self._program.path
        return tiling

    def _definition(self) -> Definition:
        name = chip().name
        if name not in self._definitions:
            self._definitions[name] = definition_of(self._registered, self.name, name)
        return self._definitions[name]

    def _run_host_code(
        self, positional: tuple[Any, ...], out: Any, named: dict[str, Any]
    ) -> tuple[Tensors, TilingResult]:
        definition = self._definition()
        inputs = sort_inputs(definition, positional, named)
        attributes = encode_attributes(definition, named)
        tensors = Tensors(definition, inputs, sort_outputs(definition, out, inputs))
        if definition.config is None:
            _warn_of_chip(definition)
        tensors.make_outputs(self._program, attributes)
        return tensors, self._program.tile(tensors.node(attributes))

    def _describe(self, tensors: Tensors, result: TilingResult) -> OperatorCall:
        name = result.struct or self._tilings.name_for(result.key)
        kind = find_struct(self._program.path, name) if name else None
        tiling = (
            kind.unpack(result.data) if kind and kind.sizeof() == len(result.data) else result.data
        )
        defines = type_macros(self._definition(), tensors.combination)
        return OperatorCall(tiling, result.key, result.blocks, result.workspace, defines)


def _warn_of_chip(definition: Definition) -> None:
    name = chip().name
    others = [other for other, socs in CONFIG_NAMES.items() if {*socs} & {*definition.socs}]
    advice = f", or run with --chip {others[0]}" if others else ""
    warn(
        CHIP_NOT_CONFIGURED,
        f"{definition.name} is configured for {series(definition.socs) or 'no chip'}, but the "
        f"job's chip is the {name}",
        definition.place,
        f'add AddConfig("{CONFIG_NAMES[name][0]}") to its OpDef{advice}',
    )


def _check_blocks(definition: Definition, result: TilingResult) -> None:
    if not 1 <= result.blocks <= MAX_BLOCKS:
        line = result.lines.get("blocks")
        what = f"asks for {result.blocks} blocks" if line else "never calls SetBlockDim"
        message = f"{definition.name}'s tiling function {what}"
        fail(
            TILING_FAILED, message, [[line or definition.place]], f"a launch has 1 to {MAX_BLOCKS}"
        )


def _user_workspace(definition: Definition, result: TilingResult) -> Workspace:
    """The vendor's build hands the kernel what follows the system's part."""
    if result.workspace > chip().gm_size:
        message = f"{definition.name} asks for {result.workspace} bytes of workspace"
        fail(TILING_FAILED, message, [[result.lines["workspace"]]], f"GM has {chip().gm_size}")
    if result.workspace >= SYSTEM_WORKSPACE_BYTES:
        return Workspace(result.workspace - SYSTEM_WORKSPACE_BYTES)
    if result.workspace:
        warn(
            NO_SYSTEM_WORKSPACE,
            f"{definition.name} asks for {result.workspace} bytes of workspace, but a kernel's own "
            f"part starts at byte {SYSTEM_WORKSPACE_BYTES}",
            result.lines["workspace"],
            "add GetLibApiWorkSpaceSize() to it",
        )
    return Workspace(result.workspace)
