"""The groups behind communicator names."""

from hcclsim._job.communicator import Carrier
from hcclsim._job.group import Group, as_group


def for_fused_call(call_name: str, hcom: str) -> Group:
    """A view of a group whose collectives are matched, reported and timed as parts of one call."""
    communicator = as_group(hcom, f"{call_name}'s group")._communicator
    return Group(communicator.carried_by(Carrier.KERNEL, call_name))
