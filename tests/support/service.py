"""A real coordinator on loopback, and nodes for it."""

import os
import subprocess
from contextlib import ExitStack

from support import GENEROUS_SECONDS, HCCLSIM
from support.processes import read_line


class Cluster(ExitStack):
    """Every process that it starts is ended when it closes."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.environment = {**os.environ, "HCCLSIM_SECRET_FILE": str(folder / "secret")}
        self.environment.pop("HCCLSIM_SECRET", None)
        self.address = None

    def start(self, *words, prefix=(), **environment):
        process = subprocess.Popen(
            [*prefix, *HCCLSIM, *map(str, words)],
            env=self.environment | environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def serve(self, address="127.0.0.1:0", **how):
        self.service = self.start("serve", "--listen", address, **how)
        self.address = self.await_log("listening on").split()[-1]
        return self

    def await_log(self, text):
        return read_line(self.service.stdout, text)

    def node(self, number, *words, job="job", nodes=2, ranks=4, **how):
        place = "--nnodes", nodes, "--node-rank", number, "--coordinator", self.address
        return self.start("launch", "-n", ranks, *place, "--job-id", job, *words, **how)

    def status(self, *words, **how):
        return finish(self.start("status", "--coordinator", self.address, *words, **how))


def finish(process):
    output, errors = process.communicate(timeout=GENEROUS_SECONDS)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
