"""The tiling structs that the vendor's build makes for a kernel from BEGIN_TILING_DATA_DEF."""

import re
from collections.abc import Iterator
from pathlib import Path

from hcclsim._cpp.compiler.build_request import GeneratedTilings
from hcclsim._cpp.structs import Layout, layout_of, library_struct, name_in
from hcclsim._data import dtypes


class RegisteredTilings:
    """The structs that an operator registers with REGISTER_TILING_DATA_CLASS."""

    def __init__(self, program: Path, registered: list[tuple[str, str]], operator: str) -> None:
        self._program = program
        self._names: dict[str, str] = {}  # by "" for the default, and by "_1" for the tiling key 1
        others = set()
        for owner, signature in registered:
            if re.fullmatch(rf"{re.escape(operator)}(_\d+)?", owner):
                self._names[owner.removeprefix(operator)] = name_in(signature)
            else:
                others.add(name_in(signature))
        # The vendor's build, too, would give both operators one of two namesakes.
        for name in others & {*self._names.values()}:
            layout_of(program, name, must_agree=True)

    def name_for(self, key: int) -> str | None:
        return self._names.get(f"_{key}") or self._names.get("")

    def for_kernel(self, key: int) -> GeneratedTilings:
        """Branches for other keys are compiled too, so it has all of the operator's structs."""
        layouts = {name: layout_of(self._program, name) for name in self._names.values()}
        structs = {each["name"]: each for top in layouts.values() for each in _nested(top)}
        code = [_declaration(each) for each in structs.values()]
        if name := self.name_for(key):
            code.append(f"using registered_tiling = {layouts[name]['name']};")
        return GeneratedTilings(tuple(structs), " ".join(code))


def _nested(layout: Layout) -> Iterator[Layout]:
    """Each struct comes after those of its members."""
    if "element" in layout:
        yield from _nested(layout["element"])
    elif "members" in layout and not library_struct(layout):
        for _, _, member in layout["members"]:
            yield from _nested(member)
        yield layout


def _declaration(layout: Layout) -> str:
    """It has the host's layout, since tiling.h and tiling_data.h align members alike."""
    members = " ".join(_member(name, member) for name, _, member in layout["members"])
    return f"struct alignas(8) {layout['name']} {{ {members} }};"


def _member(name: str, layout: Layout) -> str:
    if "element" in layout:
        return _member(f"{name}[{layout['length']}]", layout["element"])
    if "dtype" in layout:
        return f"{getattr(dtypes, layout['dtype']).cpp} {name};"
    return f"alignas(8) {layout['name']} {name};"
