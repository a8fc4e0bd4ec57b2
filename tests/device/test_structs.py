"""Struct layouts, against ctypes."""

import copy
import ctypes
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclsim import asc

SCALARS = [
    (asc.uint8, ctypes.c_uint8),
    (asc.bool_, ctypes.c_bool),
    (asc.int16, ctypes.c_int16),
    (asc.float32, ctypes.c_float),
    (asc.uint64, ctypes.c_uint64),
]


def both_structs(members, pack):
    names = [f"field{index}" for index in range(len(members))]
    ours, theirs = zip(*members, strict=True)
    annotations = {"__annotations__": dict(zip(names, ours, strict=True))}
    fields = {"_pack_": pack, "_layout_": "ms", "_fields_": list(zip(names, theirs, strict=True))}
    return (
        type(asc.Struct)("Ours", (asc.Struct,), annotations, pack=pack),
        type("Theirs", (ctypes.Structure,), fields),
    )


def structs_of(members):
    return st.builds(
        both_structs, st.lists(members, min_size=1, max_size=5), st.sampled_from([1, 2, 8])
    )


def arrays_of(members):
    return st.builds(lambda pair, n: (pair[0] * n, pair[1] * n), members, st.integers(1, 4))


@settings(max_examples=100)
@given(structs_of(st.recursive(st.sampled_from(SCALARS), lambda m: structs_of(m) | arrays_of(m))))
def test_layout_is_that_of_c(pair):
    ours, theirs = pair
    assert ours.sizeof() == ctypes.sizeof(theirs)
    for name, _ in theirs._fields_:
        assert asc.offsetof(ours, name) == getattr(theirs, name).offset


class Inner(asc.Struct):
    scale: asc.float16 = 1.5
    counts: "asc.uint32 * 2"  # as `from __future__ import annotations` leaves it


class Outer(asc.Struct):
    flag: asc.int8
    parts: Inner * 2


def test_bytes_and_nested_views():
    value = Outer(flag=-2)
    value.parts[1] = Inner(counts=[7])
    value.parts[1].counts[1] = 0x0102
    assert value.pack().hex() == "fe000000" + "00" * 12 + "003e0000" + "07000000" + "02010000"
    assert asc.offsetof(Outer, "parts[1].counts[1]") == 24
    assert Outer.unpack(value.pack() + bytes(4)) == copy.copy(value) == value
    assert pickle.loads(pickle.dumps(value)).parts[1].counts == [7, 0x0102]


@pytest.mark.parametrize("name", [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)])
def test_an_integer_holds_its_whole_range_and_no_more(name):
    holder = type("Holder", (asc.Struct,), {"__annotations__": {"ends": getattr(asc, name) * 2}})
    ends = np.array([np.iinfo(name).min, np.iinfo(name).max], name)
    low, high = ends.tolist()
    assert holder(ends=[low, high]).pack() == holder(ends=ends).pack() == ends.tobytes()
    for beyond in (low - 1, high + 1):
        with pytest.raises(ValueError, match=f"from {low} to {high}"):
            holder(ends=[beyond])


def test_shorter_text_clears_the_rest_of_its_array():
    class Named(asc.Struct):
        name: asc.uint8 * 4

    value = Named(name=b"long")
    value.name = b"\xffa"
    assert value.pack() == b"\xffa\0\0"


def test_each_core_gets_its_own_copy():
    seen = []

    @asc.jit
    def kernel(tiling):
        tiling.flag += 1
        seen.append(tiling.flag)

    kernel[3](tiling := Outer(flag=4))
    assert (seen, tiling.flag) == ([5, 5, 5], 4)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Outer(flag=128), "from -128 to 127"),
        (lambda: Outer(flag=4 / 2), "divide with //"),
        (lambda: Outer(flags=1), "did you mean flag"),
        (lambda: Inner(counts=[1, 2, 3]), "at most 2 values"),
        (lambda: Outer.unpack(b"12"), "takes 28 bytes"),
        (lambda: asc.offsetof(Outer, "part"), "did you mean parts"),
        (lambda: type("Bad", (asc.Struct,), {"__annotations__": {"n": int}}), "needs a C type"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()
