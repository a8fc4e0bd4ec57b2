"""Hosts that are network namespaces. They have no names, and no link to this machine's network."""

import contextlib
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import GENEROUS_SECONDS
from support.processes import execute, read_line, started
from support.service import Cluster


def _unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {reason}")


@pytest.fixture
def need():
    """Skips the test if a program or variable is missing, except in CI, which must run it."""

    def need(*programs, variable=None):
        for program in programs:
            if not shutil.which(program):
                _unavailable(f"{program}, which .ci/cluster-tools installs")
        if variable and not os.environ.get(variable):
            _unavailable(f"${variable}, which .ci/cluster-tools sets")

    return need


class Host:
    """It starts with only loopback, and lasts while `holder` or another process is in it."""

    def __init__(self, holder):
        self.pid = holder.pid
        self.prefix = ["nsenter", f"--net=/proc/{self.pid}/ns/net"]
        self.address = "127.0.0.1"
        assert read_line(holder.stdout) == "\n"  # so it has left this machine's network
        self.ip("link set lo up")

    def run(self, *words, script=None):
        return execute(*self.prefix, *words, input=script, stderr=None, check=True).stdout

    def ip(self, *commands):
        self.run("ip", "-batch", "-", script="\n".join(commands))

    def on_arrival(self, rule):
        chain = f"chain arrivals {{ type filter hook input priority 0; {rule}; }}"
        self.run("nft", "-f", "-", script=f"table ip faults {{ {chain}; }}")

    def processes(self):
        own, found = os.readlink(f"/proc/{self.pid}/ns/net"), {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(folder / "ns/net") == own and int(folder.name) != self.pid:
                    found[int(folder.name)] = (folder / "cmdline").read_text()
        return found

    def leftovers(self):
        """The processes that stay. A killed launcher's janitor takes a moment to do its work."""
        deadline = time.monotonic() + GENEROUS_SECONDS / 4
        while (found := self.processes()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return found


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def new_host(need, cluster):
    need("unshare", "nsenter", "ip")
    if execute("unshare", "--net", "true").returncode:
        _unavailable("root, to make network namespaces")

    def new_host():
        words = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
        holder = started(*words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return Host(cluster.enter_context(holder))

    return new_host


@pytest.fixture
def hosts(need, new_host, cluster):
    """Four hosts on one bridge. The last runs the coordinator."""
    need("nft")
    switch, hosts = new_host(), [new_host() for _ in range(4)]
    switch.ip("link add name switch up type bridge")
    for number, host in enumerate(hosts):
        host.address = f"192.0.2.{number + 1}"
        switch.ip(
            f"link add port{number} type veth peer name eth0 netns {host.pid}",
            f"link set port{number} master switch up",
        )
        host.ip(f"address add {host.address}/24 dev eth0", "link set eth0 up")
    cluster.serve(f"{hosts[-1].address}:7600", prefix=hosts[-1].prefix)
    return hosts
