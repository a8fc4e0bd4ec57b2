"""Warns of an output that was made for a call, and that its kernel did not fill."""

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._device.memory.writers import host_address
from hcclsim._diagnostics.source import here
from hcclsim._job.context import current
from hcclsim._rules.operator import UNWRITTEN_OUTPUT


def check_outputs(outputs: dict[str, Array]) -> None:
    """Call it just after the launch. The outputs are keyed by their names in messages."""
    context = current()
    findings = context.new_findings()
    launched = {each.argument.address: each.argument for each in context.device.writers.latest}
    for name, array in outputs.items():
        if not array.size:
            continue
        argument = launched[host_address(array)]
        if (is_written := argument.written()).all():
            continue
        is_missing = ~is_written.reshape(-1, array.itemsize).all(1)
        first = int(is_missing.argmax())
        index = [int(each) for each in np.unravel_index(first, array.shape)]
        before = argument.last_write(first * array.itemsize - 1, 1) if first else None
        notes = [(before.issuer.source, "this write ends just before it")] if before else []
        findings.report(
            UNWRITTEN_OUTPUT,
            f"the kernel does not write {np.count_nonzero(is_missing)} of the {array.size} "
            f"elements of {name}; the first is {index}",
            [*notes, (here(), "the output is allocated here")],
            "check the tail, and each block's offset; if they are meant to stay as they are, "
            "pass the output in out=",
        )
    context.conclude(findings.diagnostics())
