"""Breaks a job in one place: drops a barrier, flag, Commit or Wait, or skews one rank's count."""

import ast
import copy
import re
import shutil
import sys
from collections import Counter
from functools import partial
from typing import NamedTuple

import hcclsim

SYNCHRONISERS = {
    *("sync_all", "pipe_barrier", "set_flag", "wait_flag", "asc_mem_bar"),
    *("cross_core_set_flag", "cross_core_wait_flag", "data_cache_clean_and_invalid"),
    *("commit", "wait", "finalize", "enque"),
}
# The positions of each Prepare's count and stride.
PREPARES = {"all_reduce": [2], "all_gather": [2, 4], "reduce_scatter": [2, 5], "all_to_all": [2, 4]}


class Mutant(NamedTuple):
    name: str
    path: object
    tree: ast.Module

    def __call__(self, *arguments):
        sys.argv = [str(self.path), *arguments]
        sys.path.insert(0, str(self.path.parent))
        scope = {"__name__": "__main__", "on_rank_1": int(hcclsim.world().rank == 1)}
        exec(compile(self.tree, str(self.path), "exec"), scope)


def _called(node):
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", getattr(node.func, "id", None))
    return None


def _mutations(node):
    """Each way to break `node`: a label, and a function that changes a copy of it in place."""
    name = _called(node)
    if isinstance(node, ast.Expr) and _called(node.value) in SYNCHRONISERS:
        yield f"no {_called(node.value)}", _drop_call
    if name in PREPARES and len(node.args) > 3:  # a host collective has fewer
        for label, at in zip(("count", "stride"), PREPARES[name], strict=False):
            if at < len(node.args):
                yield f"{name} {label} skewed", partial(_skew_argument, at)
    for at, keyword in enumerate(node.keywords if name else ()):
        if keyword.arg == "commit":
            yield f"{name} not committed", partial(_drop_keyword, at)
        if keyword.arg == "stride_count":
            yield f"{name} stride skewed", partial(_skew_keyword, at)


def _drop_call(statement):
    """Its arguments still run, since a Wait's may be the Prepare."""
    statement.value = ast.Tuple(statement.value.args, ast.Load())


def _drop_keyword(at, call):
    del call.keywords[at]


def _skew_argument(at, call):
    call.args[at] = _skewed(call.args[at])


def _skew_keyword(at, call):
    call.keywords[at].value = _skewed(call.keywords[at].value)


def _skewed(value):
    return ast.BinOp(value, ast.Sub(), ast.Name("on_rank_1", ast.Load()))


def mutants_of(path):
    original, seen = ast.parse(path.read_text()), Counter()
    nodes = sorted(enumerate(ast.walk(original)), key=lambda pair: getattr(pair[1], "lineno", 0))
    for index, node in nodes:
        for label, mutate in _mutations(node):
            tree = copy.deepcopy(original)
            mutate(list(ast.walk(tree))[index])
            seen[label] += 1
            yield Mutant(
                f"{path.name}: {label} #{seen[label]}", path, ast.fix_missing_locations(tree)
            )


_CPP_SYNCHRONISER = re.compile(
    r"^ *(?:\w+\.)?(SyncAll|PipeBarrier|Fence|Wait)[<(].*;$", re.MULTILINE
)


class CppMutant(NamedTuple):
    name: str
    path: object
    text: str

    def write(self, folder):
        """A copy of the file's folder, in which it is changed."""
        (shutil.copytree(self.path.parent, folder) / self.path.name).write_text(self.text)


def cpp_mutants_of(path):
    text, seen = path.read_text(), Counter()
    for match in _CPP_SYNCHRONISER.finditer(text):
        seen[match[1]] += 1
        name = f"{path.name}: no {match[1]} #{seen[match[1]]}"
        yield CppMutant(name, path, text[: match.start()] + text[match.end() :])
