"""List a coordinator's jobs and their nodes, and say what each rank is waiting for."""

import argparse
import json
import sys
import time
from typing import Any

from hcclsim._cli.jobs import add_coordinator_argument, require_coordinator
from hcclsim._diagnostics.terminal import printable
from hcclsim._diagnostics.wording import counted, rank_list

STATUS_FORMAT = 1
_TIMEOUT_SECONDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_coordinator_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    parser.epilog = "The exit status is 1 if the coordinator does not answer."


def execute(arguments: argparse.Namespace) -> int:
    from hcclsim._comm.secret import Secret
    from hcclsim._comm.transport import Transport
    from hcclsim._launcher.service.protocol import PROTOCOL
    from hcclsim._launcher.service.uplink import Uplink

    endpoint = require_coordinator(arguments)
    url, transport = endpoint.resolved().url, Transport(Secret.from_environment())
    jobs, deadline = [], time.monotonic() + _TIMEOUT_SECONDS
    try:
        uplink = Uplink(transport, url, f"the coordinator at {endpoint}")
        uplink.send("status", protocol=PROTOCOL)
        while (left := deadline - time.monotonic()) > 0:
            transport.wait(left)
            for message in uplink.receive():
                if message["type"] == "job":
                    jobs.append(message["job"])
                    continue
                status = {"format": STATUS_FORMAT, "version": message["version"], "jobs": jobs}
                print(json.dumps(status, indent=2) if arguments.json else _text(status))
                return 0
    finally:
        transport.close()
    print(f"hcclsim: {uplink.title} does not answer", file=sys.stderr)
    return 1


def _text(status: dict[str, Any]) -> str:
    lines = [f"hcclsim {status['version']}, {counted(len(status['jobs']), 'job')}"]
    for job in status["jobs"]:
        shape = f"{counted(job['size'], 'rank')} on {counted(job['nnodes'], 'node')}"
        lines.append(f"job {job['job']!r}: {job['state']}; {shape}, chip {job['chip']}")
        for node in job["nodes"]:
            lines.append(f"  node {node['node']} ({node['host']})")
            ranks_by_activity: dict[str, list[int]] = {}
            for rank in node["ranks"]:
                ranks_by_activity.setdefault(rank["doing"], []).append(rank["rank"])
            lines += [
                f"    {rank_list(ranks)}: {doing}" for doing, ranks in ranks_by_activity.items()
            ]
    return "\n".join(printable(line).replace("\n", " ") for line in lines)
