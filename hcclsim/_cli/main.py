"""Parses the command line, and turns each way of ending into an exit status."""

import argparse
import errno
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import hcclsim
from hcclsim._cli import bench, calibrate, cflags, explain, launch, rank, serve, sweep
from hcclsim._cli import status as status_command
from hcclsim._data.usage import UsageError
from hcclsim._data.version import __version__
from hcclsim._diagnostics.errors import OUR_BUG
from hcclsim._diagnostics.terminal import printable
from hcclsim._launcher.standard_streams import (
    flush_or_discard,
    print_if_possible,
    replace_closed_streams,
)

_BAD_USAGE = 2
_SIGNALLED = 128  # Shells report death by a signal as this plus the signal's number.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    summary = (hcclsim.__doc__ or "").partition("\n")[0]
    parser = _Parser(prog="hcclsim", description=summary, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"hcclsim {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (launch, explain, cflags, sweep, bench, calibrate, serve, status_command, rank):
        name, text = command.__name__.rpartition(".")[2], command.__doc__
        subparser = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        command.add_arguments(subparser)
        subparser.set_defaults(execute=command.execute)
    return parser


def _terminate(number: int, frame: object) -> NoReturn:
    raise SystemExit(_SIGNALLED + number)


def main(argv: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, _terminate)
    replace_closed_streams()
    try:
        arguments = _parser().parse_args(argv)
        status: int = arguments.execute(arguments)
        sys.stdout.flush()
    except UsageError as error:
        _complain(str(error))
        return _BAD_USAGE
    except KeyboardInterrupt:
        _complain("interrupted")
        return _SIGNALLED + signal.SIGINT
    except BrokenPipeError:  # The reader has gone, as with `| head`.
        return _SIGNALLED + signal.SIGPIPE
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            _complain(f"cannot write: {error.strerror}; free some space")
            return _BAD_USAGE
        error.add_note(OUR_BUG)
        raise
    finally:
        flush_or_discard()
    return status


def _complain(text: str) -> None:
    print_if_possible(f"hcclsim: {printable(text)}", sys.stderr)
