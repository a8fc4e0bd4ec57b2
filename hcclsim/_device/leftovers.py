"""Reports uninitialised bytes that a launch leaves in its arrays."""

from hcclsim._device.memory import Memory, span
from hcclsim._device.poison import PoisonTable, first_run
from hcclsim._diagnostics.findings import Findings
from hcclsim._engine.boxes import Box
from hcclsim._rules.memory import UNINITIALISED_DATA


def report_leftovers(memory: Memory, table: PoisonTable, findings: Findings) -> None:
    """An array that the launch reads back is probably scratch, so it only earns a warning."""
    if not memory.shadow or memory.is_scratch:
        return
    for store, address, tags in memory.shadow.leftovers(Box(memory.origin, memory.data.size)):
        start, origin = address - memory.origin, table.origins[tags[0]]
        where = span(memory, start, start + first_run(tags)[1] + 1)
        notes = [(store.source, "")] + [(origin.source, "they come from here")] * bool(
            origin.source
        )
        hint, is_read_back = origin.hint, memory.shadow.is_read_back
        if is_read_back:
            hint = f"if it is scratch, pass hcclsim.workspace({memory.data.size}); if not, {hint}"
        findings.report(
            UNINITIALISED_DATA,
            f"{store.call} writes {where}, and they hold {origin.what}",
            notes,
            hint,
            store.core,
            "warning" if is_read_back else None,
        )
