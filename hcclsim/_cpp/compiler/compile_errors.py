"""Turns a compiler's errors into a diagnostic, with a hint where the cause is a known one."""

import os
import re
from dataclasses import replace

from hcclsim._cpp.compiler.preprocessed import is_users
from hcclsim._device.isa.table.lacking import lacking, lacking_in_c
from hcclsim._diagnostics.diagnostic import Diagnostic, Site
from hcclsim._diagnostics.wording import series
from hcclsim._rules.job import COMPILE_ERROR

ONLY_FOR_CLANG = re.compile("explicit specialization in non-namespace scope")

_MAX_LINES = 14
_LOCATION = re.compile(
    r"^(.+?):(\d+):(?:\d+:)? +(fatal error|error|required|note: in instan)", re.M
)
_FAULT = re.compile(": (fatal )?error: |undefined reference|multiple definition")
# g++ ends its errors with a remark on a flag that is meant for clang.
_NOISE = re.compile(r"At global scope:|cc1plus: note: unrecognized command-line option")
_MAX_SITES = 12
_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? +error: (.*)", re.M)
# How g++ and clang say that they do not know a name.
_UNKNOWN_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"'(?P<name>\w+)' (?:is not a member of|in namespace|in) '(?P<scope>[^']+)'",
        r"'(?P<scope>[^']+)' has no member named '(?P<name>\w+)'",
        r"'(?P<scope>[\w:]+)::(?P<name>\w+)' has not been declared",
        r"'(?P<name>\w+)' (?:was not declared|does not name|has not been declared|is not a)",
        r"there are no arguments to '(?P<name>\w+)'",
        r"no \w+ named '(?P<name>\w+)'(?: in (?:namespace )?'(?P<scope>[^']+)')?",
        r"(?:undeclared identifier|unknown type name) '(?P<name>\w+)'",
    )
]
_HINTS = {
    "TILING_KEY_VAR": 'choose the key with defines={"TILING_KEY_VAR": ...}',
    "registered_tiling": "name the tiling's struct with REGISTER_TILING_DEFAULT. One of "
    "BEGIN_TILING_DATA_DEF needs REGISTER_TILING_DATA_CLASS with the operator's name, and for "
    "load_kernel its header",
    r"\bDTYPE_\w+": 'the vendor\'s build defines it; give it as in defines={"DTYPE_X": "half"}',
    ONLY_FOR_CLANG.pattern: "only clang takes this, as the vendor's compiler does; install it, "
    "as with `apt install clang`, and leave CXX unset",
    r"\b(Simt|dim3|threadIdx|blockDim|Te)\b": "hcclsim does not model SIMT or the Tensor API",
    "No such file|file not found": "add its folder to include_dirs",
}


def explain(output: str, path: str) -> Diagnostic:
    """The first error, at the user's line that led to it."""
    places = [(file, int(line)) for file, line, _ in _LOCATION.findall(output)]
    own = [at for at in places if is_users(at[0])]
    lines = [line for line in output.splitlines() if not _NOISE.match(line)]
    first = next((at for at, line in enumerate(lines) if _FAULT.search(line)), 0)
    later = (at for at, line in enumerate(lines) if at > first and _FAULT.search(line))
    shown = lines[first : next(later, None)][:_MAX_LINES]
    headline = shown[0].rpartition("error: ")[2]
    hint = next((hint for words, hint in _HINTS.items() if re.search(words, headline)), "")
    message = [f"{os.path.basename(path)} does not compile", *shown]
    sites = [Site(*at) for at in own[:1]]
    if missing := _missing_names(output):
        names = f"{'name' if len(missing) == 1 else 'names'} {series(sorted(missing))}"
        hint = "; ".join(filter(None, [f"hcclsim does not model the Ascend C {names}", hint]))
        others = {at: name for name, at in missing.items() if is_users(at.file) and at not in sites}
        sites += [replace(at, note=name) for at, name in others.items()][:_MAX_SITES]
    return Diagnostic(COMPILE_ERROR, "error", "\n".join(message), sites=tuple(sites), hint=hint)


def _missing_names(output: str) -> dict[str, Site]:
    """The vendor's names that the compiler did not find, each with its first use."""
    missing: dict[str, Site] = {}
    for file, line, complaint in _ERROR.findall(output):
        complaint = re.sub(r" \{aka '[^']*'\}| \(aka '[^']*'\)", "", complaint)
        for found in filter(None, (pattern.search(complaint) for pattern in _UNKNOWN_NAMES)):
            name, scope = found["name"], found.groupdict().get("scope") or ""
            owner = re.sub(r"<.*>|^(const )?(struct |class |enum )?", "", scope)
            if owner.startswith("AscendC::"):
                name = f"{owner.removeprefix('AscendC::')}::{name}"
            if owner.startswith("AscendC") or lacking(name) == name or lacking_in_c(name):
                missing.setdefault(name, Site(file, int(line)))
            break
    return missing
