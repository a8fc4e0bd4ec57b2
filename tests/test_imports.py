"""No module of the package imports itself through others, not even for type checking."""

import ast
import graphlib

from support import ROOT

FOLDERS = {
    "hcclsim": "hcclsim",
    "launcher": "hcclsim._launcher",
    "rankworker": "hcclsim._rankworker",
}


def modules():
    for folder, package in FOLDERS.items():
        for path in (ROOT / folder).rglob("*.py"):
            parts = path.relative_to(ROOT / folder).with_suffix("").parts
            yield ".".join([package, *parts]).removesuffix(".__init__"), path


def imported_by(path, known):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                yield name if name in known else node.module


def test_there_is_no_import_circle():
    paths = dict(modules())
    graph = {name: set(imported_by(path, paths)) & paths.keys() for name, path in paths.items()}
    assert sum(map(len, graph.values())) > len(graph)
    graphlib.TopologicalSorter(graph).prepare()
