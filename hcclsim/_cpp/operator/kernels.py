"""Compiles an operator's kernel for one combination of types and one tiling key."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hcclsim._cpp.compiler.build_request import BuildRequest, macros
from hcclsim._cpp.compiler.toolchain import Compiler
from hcclsim._cpp.graph_types import ELEMENT_TYPES, FORMAT_NAMES, FORMAT_NUMBERS
from hcclsim._cpp.host.platform import CONFIG_NAMES
from hcclsim._cpp.host.program import TilingResult
from hcclsim._cpp.host.reports import fail
from hcclsim._cpp.kernel import NativeKernel
from hcclsim._cpp.operator.combinations import Combination
from hcclsim._cpp.operator.definition import Definition
from hcclsim._cpp.operator.project import Project, snake_case
from hcclsim._cpp.operator.tilings import RegisteredTilings
from hcclsim._data.enums import KernelType
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import chip
from hcclsim._rules.operator import NO_KERNEL_FOR_KEY


class KernelSettings(NamedTuple):
    """What the caller of `load_operator` has asked for."""

    kernel_type: KernelType | None
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    auto_sync: bool | None
    compiler: Compiler


def type_macros(definition: Definition, combination: Combination) -> dict[str, str]:
    """ORIG_DTYPE_X follows from DTYPE_X, as it does for `load_kernel`."""
    macros, inputs = {}, [each.name for each in definition.inputs]
    for each, number in combination.types.items():
        is_in_place = each.role == "output" and each.name in inputs
        name = each.name.upper() + ("_REF" if is_in_place else "")
        if number in ELEMENT_TYPES and name.isidentifier():
            macros[f"DTYPE_{name}"] = ELEMENT_TYPES[number].cpp
            macros[f"FORMAT_{name}"] = FORMAT_NAMES.get(combination.formats[each], "FORMAT_ND")
    # A parameter named "nd" would define FORMAT_ND as itself.
    return {name: value for name, value in macros.items() if name not in FORMAT_NUMBERS}


class Kernels:
    def __init__(
        self, project: Project, settings: KernelSettings, tilings: RegisteredTilings
    ) -> None:
        self._project, self._settings, self._tilings = project, settings, tilings
        self._built: dict[object, NativeKernel] = {}

    def choose(
        self, definition: Definition, types: Mapping[str, str], result: TilingResult
    ) -> NativeKernel:
        choice = definition, result.key, *types.values()
        if choice not in self._built:
            if result.instance and not result.instance.is_selected:
                why = f"no ASCENDC_TPL_ARGS_SEL lists its arguments <{result.instance.arguments}>"
                _fail_for_key(definition, result, why)
            kernel = self._build(definition, types, result)
            _check_keys(definition, kernel, result)
            _check_parameters(definition, kernel)
            self._built[choice] = kernel
        return self._built[choice]

    def _build(
        self, definition: Definition, types: Mapping[str, str], result: TilingResult
    ) -> NativeKernel:
        project, settings, instance = self._project, self._settings, result.instance
        config = definition.config or {}
        path = project.kernel_source(config.get("opFile.value") or definition.name)
        usual_name = snake_case(definition.name) if "opFile.value" in config else Path(path).stem
        name = config.get("opInterface.value") or usual_name
        options = project.kernel_options(definition.name, CONFIG_NAMES[chip().name])
        defines = {**options.defines, **types, "TILING_KEY_VAR": f"{result.key}UL"}
        kernel_type = settings.kernel_type
        if instance:
            name += f"<{instance.arguments}>"
            kernel_type = instance.kernel_type if kernel_type is None else kernel_type
            if instance.tiling_struct:
                defines["HCCLSIM_SELECTED_TILING"] = instance.tiling_struct
        request = BuildRequest(
            path,
            name,
            None if kernel_type is None else kernel_type.name,
            (str(project.kernel), *options.include_dirs, *settings.include_dirs),
            (*macros(defines), *settings.defines),
            chip().architecture,
            settings.compiler,
            self._tilings.for_kernel(result.key),
        )
        auto_sync = options.auto_sync if settings.auto_sync is None else settings.auto_sync
        return NativeKernel(request, auto_sync)


def _fail_for_key(definition: Definition, result: TilingResult, why: str) -> None:
    message = f"{definition.name}'s tiling key is {result.key}, but {why}"
    fail(NO_KERNEL_FOR_KEY, message, [[result.lines.get("key", definition.place)]])


def _check_keys(definition: Definition, kernel: NativeKernel, result: TilingResult) -> None:
    keys = set(kernel._program().tiling_keys)
    numbers = sorted(each for each in keys if each is not None)
    if keys and len(numbers) == len(keys) and result.key not in keys:
        known = series([str(each) for each in numbers])
        _fail_for_key(
            definition, result, f"for these types its kernel has TILING_KEY_IS only for {known}"
        )


def _check_parameters(definition: Definition, kernel: NativeKernel) -> None:
    expected = [each.name for each in (*definition.inputs, *definition.outputs)]
    expected += ["workspace", "tiling"]
    declared = kernel._program().parameters
    if len(declared) != len(expected):
        raise UsageError(
            f"{definition.name}'s kernel takes ({', '.join(declared)}), but its OpDef gives it "
            f"({', '.join(expected)})"
        )
