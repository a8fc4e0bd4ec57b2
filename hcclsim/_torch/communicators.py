"""The groups behind communicator names."""

from typing import Any

from hcclsim._job.communicator import Carrier, FusedCall
from hcclsim._job.group import Group, as_group


def for_fused_call(call_name: str, hcom: str, terms: dict[str, Any] | None = None) -> Group:
    """A view of a group whose collectives are matched, reported and timed as parts of one call."""
    communicator = as_group(hcom, f"{call_name}'s group")._communicator
    return Group(communicator.carried_by(Carrier.KERNEL, FusedCall(call_name, terms or {})))
