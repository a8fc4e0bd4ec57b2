"""A tensor's elements as text."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hcclsim._data.dtypes import DataType
from hcclsim._data.element_lists import UNINITIALISED
from hcclsim._device.memory.poison import PoisonTable, tags_in
from hcclsim._device.memory.spaces import Region


def element_texts(
    region: Region, dtype: DataType, poison: PoisonTable, spell: Callable[[Any], str] = str
) -> list[str]:
    """An element that has no meaningful value is shown as a question mark."""
    with np.errstate(invalid="ignore"):
        texts = [spell(each) for each in region.typed(dtype)]
    if region.poison is not None:
        # What a poll has read too early is old, but it is a value.
        tags = [tag for tag in tags_in(region.poison) if not poison.origins[tag].is_stale]
        is_poisoned = np.isin(region.poison, tags).reshape(-1, dtype.sizeof()).any(1)
        for at in np.flatnonzero(is_poisoned):
            texts[at] = UNINITIALISED
    return texts
