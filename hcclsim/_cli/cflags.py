"""Print the flags that clangd or a compiler needs to parse Ascend C source."""

import argparse
import os
import sys
from pathlib import Path

from hcclsim._cli.jobs import CHIP_HELP
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.terminal import printable

_CORES = {"vector": "AIV", "cube": "AIC"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "path",
        nargs="?",
        default=".",
        metavar="PATH",
        help="a source file, a folder of them, or a project's op_kernel or op_host (default: the "
        "current folder)",
    )
    add("--chip", help=CHIP_HELP)
    add(
        "--core",
        choices=_CORES,
        default="vector",
        help="define the macros of this kind of core (default: vector)",
    )
    add("--operator", metavar="NAME", help="the operator to use, if the project has several")
    add(
        "-D",
        action="append",
        default=[],
        dest="defines",
        metavar="NAME[=VALUE]",
        help="define this macro; may be repeated",
    )
    add(
        "-I",
        action="append",
        default=[],
        dest="folders",
        metavar="FOLDER",
        help="look for headers in this folder too; may be repeated",
    )
    add(
        "--gcc",
        action="store_true",
        help="leave out the flags with which clang parses <<<>>>, because g++ refuses them",
    )
    parser.epilog = "To set up clangd: hcclsim cflags op_kernel > op_kernel/compile_flags.txt"


def execute(arguments: argparse.Namespace) -> int:
    from hcclsim._comm.mailbox import Mailbox
    from hcclsim._cpp.editor.flags import NEEDS_QUOTES, Wanted, flags_for
    from hcclsim._job import context
    from hcclsim._options import Options

    context.install(context.RankContext(Options.parse(chip=arguments.chip), Mailbox()))
    wanted = Wanted(
        _path(arguments.path),
        _CORES[arguments.core],
        arguments.operator,
        tuple(map(_folder, arguments.folders)),
        dict(map(_macro, arguments.defines)),
        arguments.gcc,
    )
    try:
        flags = flags_for(wanted, _note)
    except OSError as error:
        raise UsageError(f"cannot make the flags for {arguments.path!r}: {error}") from None
    if awkward := next(filter(NEEDS_QUOTES.search, flags), None):
        _note(f"$(...) would break up {awkward!r}; for a compiler, pipe them to xargs -d '\\n'")
    sys.stdout.buffer.write(os.fsencode("".join(f"{each}\n" for each in flags)))
    return 0


def _path(given: str) -> Path:
    if not (os.path.isdir(given) or os.path.isfile(given)):
        raise UsageError(f"there is no source or folder {given!r}")
    return Path(os.path.abspath(given))


def _folder(given: str) -> str:
    if not os.path.isdir(given):
        raise UsageError(f"-I names {given!r}, which is no folder")
    return os.path.abspath(given)


def _macro(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition("=")
    if not (name.isidentifier() and value.isprintable()):
        raise UsageError(f"-D takes NAME or NAME=VALUE on one line, not {given!r}")
    return name, value if has_value else "1"


def _note(text: str) -> None:
    print(f"hcclsim: {printable(text)}", file=sys.stderr)
