"""Which cores a kernel runs on: what its source declares, or else what its work needs."""

import re
from collections.abc import Sequence

from hcclsim._cpp.compiler.qualifiers import Qualifier
from hcclsim._cpp.compiler.tiling_keys import integer_literal
from hcclsim._cpp.graph_types import ELEMENT_TYPES, TYPE_NUMBERS
from hcclsim._cpp.host.template_keys import listed_values
from hcclsim._data.enums import KernelType
from hcclsim._data.usage import UsageError

_MIXES = {"1,2": "MIX_AIC_1_2", "1,1": "MIX_AIC_1_1", "1,0": "MIX_AIC_1_0", "0,1": "MIX_AIV_1_0"}
_PLAIN_TYPES = {"cube": "AIC_ONLY", "vector": "AIV_ONLY"}
_SELECTION = re.compile(r"ASCENDC_TPL_(\w+)_SEL\(([^()]*)\)")
# The words that a template's arguments and its selections may have in place of numbers.
_NUMBERS = {"false": 0, "true": 1} | {f"C_{name}": number for name, number in TYPE_NUMBERS.items()}
_NUMBERS |= {dtype.cpp: number for number, dtype in ELEMENT_TYPES.items()}
_MATMUL = re.compile(rb"register_matmul|MatmulImpl")
_CUBE_WORK = re.compile(
    rb"\b(Mmad\w*|Fixpipe|LoadData\w*|asc_mmad\w*|mad|copy_matrix_cc_\w+|load_cbuf_\w+)\s*[<(]"
)
_VECTOR_WORK = re.compile(rb"\b(VEC(IN|OUT|CALC)|__ubuf__|__simd_vf__)\b|\bTBuf\s*<\s*>")
_HARD_SYNC = re.compile(rb"\bSyncAll\s*(<\s*true\s*>\s*)?\(\s*\)")


def declared_type(
    name: str, own: bytes, qualifiers: Sequence[Qualifier], macros: Sequence[Qualifier]
) -> str | None:
    """A template's selection comes first, then the type of the tiling key, and then the default.

    Of two `macros` of one kind, the later holds.
    """
    chosen = None
    for each in qualifiers:
        if each.kind == "mix":
            chosen = _MIXES.get(each.arguments, f"__mix__({each.arguments})")
        elif each.kind in _PLAIN_TYPES:
            chosen = _PLAIN_TYPES[each.kind]
    for each in sorted(macros, key=lambda macro: macro.kind == "keyed_kernel_type"):
        *keys, named = each.arguments.split(",")  # The keys are the build's and the macro's.
        if not keys or _key(keys[0]) == _key(keys[1]):
            chosen = named.rpartition("KERNEL_TYPE_")[2]
    chosen = _selected_type(name, own) or chosen
    if chosen and chosen not in KernelType.__members__:
        raise UsageError(f"{name} has the unknown kernel type {chosen}")
    return chosen


def _selected_type(name: str, own: bytes) -> str | None:
    """That of the ASCENDC_TPL_ARGS_SEL which lists the arguments in `name`."""
    if b"KERNEL_TYPE_SEL(" not in own:
        return None
    arguments = [_number(each) for each in name.partition("<")[2].removesuffix(">").split(",")]
    possible: set[int | None] = set()
    for selection in own.decode(errors="replace").split("ASCENDC_TPL_ARGS_SEL")[1:]:
        entries = _SELECTION.findall(selection.partition('"')[0])
        chosen = next((_number(text) for kind, text in entries if kind == "KERNEL_TYPE"), None)
        # An entry for a parameter starts with its name, and they come in the template's order.
        parameters = [(kind, text.split(",")[1:]) for kind, text in entries if "," in text]
        verdicts = []
        for (kind, listed), argument in zip(parameters, arguments, strict=False):
            verdicts.append(_lists(kind, listed, argument))
            chosen = argument if kind == "SHARED_KERNEL_TYPE" else chosen
        if False not in verdicts:
            possible.add(chosen)
            if None not in verdicts:
                break
    if len(possible) > 1:
        raise UsageError(
            f"hcclsim cannot tell which ASCENDC_TPL_KERNEL_TYPE_SEL is for {name}; "
            "give load_kernel a kernel_type, or use load_operator"
        )
    return next((each.name for each in KernelType if each in possible), None)


def _lists(kind: str, listed: list[str], argument: int | None) -> bool | None:
    """Whether a selection lists an argument. None if some of the words are not numbers."""
    numbers = [number for number in map(_number, listed) if number is not None]
    if argument is None or len(numbers) < len(listed):
        return None
    return listed_values(kind.lower(), numbers).allows(argument)


def _number(word: str) -> int | None:
    return _NUMBERS.get(word.strip(), integer_literal(word))


def inferred_type(own: bytes) -> str:
    """The vendor's compiler goes by the instructions that it emits, and this by the source."""
    has_cube_work = _CUBE_WORK.search(own)
    if _MATMUL.search(own) or (has_cube_work and _VECTOR_WORK.search(own)):
        return "MIX_AIC_1_2"
    if has_cube_work:
        return "MIX_AIC_1_0" if re.search(rb"\bSyncAll\b", own) else "AIC_ONLY"
    return "MIX_AIV_1_0" if _HARD_SYNC.search(own) else "AIV_ONLY"


def _key(expression: str) -> int:
    if (key := integer_literal(expression)) is None:
        raise UsageError(
            f"KERNEL_TASK_TYPE needs a number for {expression}; choose the kernel's key with "
            'defines={"TILING_KEY_VAR": ...}'
        )
    return key
