"""Reports on C++ source use C++ spellings."""

import ast
import re

import pytest

from hcclsim._diagnostics.spelling import in_cpp
from support import ROOT


@pytest.mark.parametrize(
    ("python", "cpp"),
    [
        ("call pipe_barrier(PipeID.PIPE_V) between", "call PipeBarrier<PIPE_V>() between"),
        ("call set_flag(HardEvent.V_S) after", "call SetFlag<HardEvent::V_S>(id) after"),
        ("put sync_all(is_aiv_only=False) or", "put SyncAll<false>() or"),
        ("pair every enque with a deque", "pair every EnQue with a DeQue"),
        ("call wait on the handle, and wait", "call Wait on the handle, and wait"),
        ("call hccl.finalize() on every path", "call hccl.Finalize() on every path"),
        (
            "DataCopy's block_len of argument 'block_len'",
            "DataCopy's blockLen of argument 'block_len'",
        ),
        ("Mmad's k_direction_align is", "Mmad's kDirectionAlign is"),
        ("asc_copy_ub2gm's n_burst is", "asc_copy_ub2gm's n_burst is"),
        ("guard it with `if asc.ascend_is_aiv():`", "guard it with `if ASCEND_IS_AIV`"),
    ],
)
def test_a_phrase(python, cpp):
    assert in_cpp(python) == cpp


def test_no_hint_keeps_a_python_call():
    """The C API's names are the same in both languages, so it is left out."""
    folders = (ROOT / "hcclsim" / name for name in ("_device", "_comm", "asc"))
    files = [path for at in folders for path in at.rglob("*.py")]
    files = [path for path in files if not {"register", "c_api.py"} & set(path.parts)]
    hints = [
        keyword.value.value
        for path in files
        for keyword in ast.walk(ast.parse(path.read_text()))
        if isinstance(keyword, ast.keyword)
        and keyword.arg == "hint"
        and isinstance(keyword.value, ast.Constant)
    ]
    assert len(hints) > 80
    assert [
        hint for hint in map(in_cpp, hints) if re.search(r"\b(?!asc_)[a-z]+_[a-z]|asc\.", hint)
    ] == []
