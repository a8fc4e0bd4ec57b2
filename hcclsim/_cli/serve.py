"""Run the coordinator service, for jobs that span hosts."""

import argparse
import sys
import time

from hcclsim._diagnostics.terminal import printable
from hcclsim._launcher.standard_streams import print_if_possible


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        required=True,
        metavar="HOST:PORT",
        help="the address to listen on; with port 0, a free port is chosen and printed",
    )
    parser.epilog = (
        "Every host needs the same secret. Set HCCLSIM_SECRET_FILE to the file that holds it, "
        "which this command creates if it is missing, or set HCCLSIM_SECRET to the secret."
    )


def execute(arguments: argparse.Namespace) -> int:
    from hcclsim._comm.secret import Secret
    from hcclsim._comm.transport import Transport
    from hcclsim._launcher.limits import use_all_descriptors
    from hcclsim._launcher.service.addresses import Endpoint
    from hcclsim._launcher.service.server import serve

    endpoint = Endpoint.parse(arguments.listen, "--listen").resolved()
    use_all_descriptors()
    transport = Transport(Secret.from_environment(create=True))
    try:
        socket = transport.bind("server", endpoint.url)
        _log(f"listening on {socket.address.removeprefix('tcp://')}")
        serve(transport, socket, _log)
    finally:
        transport.close()
    return 0


def _log(line: str) -> None:
    """The jobs must outlive the log's reader, its terminal and its disk."""
    print_if_possible(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {printable(line)}", sys.stdout)
