"""The HCCL_* variables that shape collectives."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from hcclsim._data.usage import UsageError

_MB = 1 << 20
_DEFAULT_MB, _MAX_MB = 200, 1 << 15
_OPERATIONS = "allgather reducescatter allreduce broadcast reduce scatter alltoall".split()  # noqa: SIM905
_LEVELS = "level0", "level1", "level2", "level3"
# HCCL's parser takes any of its names at any level, and ignores those that do not apply there.
_BETWEEN_SERVERS = "ring", "H-D_R", "NHR", "NHR_V1", "NB", "AHC", "pipeline", "pairwise"
_ALGORITHMS = *_BETWEEN_SERVERS, "AHC_BROKE", "fullmesh", "NA", "null"
_EXAMPLES = "'level0:NA;level1:ring' or 'allreduce=level0:NA;level1:NHR/allgather=...'"


class Settings(NamedTuple):
    buffer_bytes: int = _DEFAULT_MB * _MB
    level1: Mapping[str, str] = {}  # by operation, as HCCL_ALGO spells it
    is_deterministic: bool = False
    has_small_engine: bool = True
    has_pods: bool = True


def read_settings() -> Settings:
    return Settings(
        buffer_bytes(),
        _level1_choices(_variable("HCCL_ALGO")),
        _variable("HCCL_DETERMINISTIC").lower() in ("true", "strict"),
        _variable("HCCL_OP_EXPANSION_MODE").upper() not in ("AI_CPU", "AICPU_TS"),
        _variable("HCCL_INTER_HCCS_DISABLE").upper() != "TRUE",
    )


def buffer_bytes() -> int:
    text = _variable("HCCL_BUFFSIZE") or str(_DEFAULT_MB)
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= _MAX_MB):
        raise UsageError(
            f"HCCL_BUFFSIZE must be a whole number of MB from 1 to {_MAX_MB}, not {text!r}"
        )
    return int(text) * _MB


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _level1_choices(text: str) -> dict[str, str]:
    choices: dict[str, str] = {}
    for part in filter(None, "".join(text.strip("\"'").split()).split("/")):
        named, _, levels = part.rpartition("=")
        operation = named.lower().removesuffix("vc").removesuffix("v")
        if named and operation not in _OPERATIONS:
            raise _bad_algo(f"{named!r} is none of {', '.join(_OPERATIONS)}")
        for setting in filter(None, levels.split(";")):
            level, _, name = setting.lower().partition(":")
            if level not in _LEVELS:
                raise _bad_algo(f"{setting!r} does not start with a level, such as level1:")
            known = {each.lower(): each for each in _ALGORITHMS}
            if name not in known:
                raise _bad_algo(f"{level} takes {', '.join(_ALGORITHMS)}, not {name!r}")
            if level == "level1" and known[name] in _BETWEEN_SERVERS:
                choices |= dict.fromkeys([operation] if named else _OPERATIONS, known[name])
    return choices


def _bad_algo(fault: str) -> UsageError:
    return UsageError(f"HCCL_ALGO cannot be used: {fault}; write it as {_EXAMPLES}")
