"""The examples, and the command that each one's docstring gives."""

import ast
import shlex

from support import ROOT


def launch_words(path):
    """The words after `hcclsim`; None for a module that is no job."""
    for line in (ast.get_docstring(ast.parse(path.read_text())) or "").splitlines():
        if line.strip().startswith("hcclsim launch "):
            return shlex.split(line)[1:]
    return None


EXAMPLES = {
    str(path.relative_to(ROOT / "examples")): words
    for path in sorted((ROOT / "examples").rglob("*.py"))
    if (words := launch_words(path))
}
