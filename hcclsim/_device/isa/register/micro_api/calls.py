"""Importing this adds the API's calls to the table."""

# Of two families that share a name, the first describes it.
from hcclsim._device.isa.register.micro_api import lanewise, rearranging, aligned  # isort: skip
from hcclsim._device.isa.register.micro_api import conversions, indexed, masks, unaligned
