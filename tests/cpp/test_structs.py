"""A kernel's structs as Python classes, and the check of those that are written by hand."""

import struct

import numpy as np
import pytest

from hcclsim import asc
from support import error, run
from support.cpp import load, needs_compiler

pytestmark = needs_compiler

SOURCE = """
    namespace tilings {
    struct Tile { uint16_t rows; float scale; };
    struct Tiling { uint8_t mode; uint64_t length; Tile tiles[2]; int32_t tail, pack; };
    }
    #pragma pack(push, 1)
    struct Packed { uint8_t in; uint32_t length; };
    #pragma pack(pop)
    struct Flags { uint32_t first : 1, rest : 31; };
    struct Fused { Mc2InitTiling init; TCubeTiling cube; };

    __global__ __aicore__ void kernel(__gm__ float* y, GM_ADDR tilingGM) {
        GET_TILING_DATA_WITH_STRUCT(tilings::Tiling, tiling, tilingGM);
        *y = tiling.length * tiling.tiles[1].scale + tiling.tail;
    }
    """


class Tile(asc.Struct):
    rows: asc.uint16
    scale: asc.float32


MEMBERS = {
    "mode": asc.uint8,
    "length": asc.uint64,
    "tiles": Tile * 2,
    "tail": asc.int32,
    "reserved": asc.int32,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("structs")


def result(kernel, tiling):
    kernel[1](y := np.zeros(1, np.float32), tiling)
    return y.item()


def by_hand(members):
    return type("Tiling", (asc.Struct,), {"__annotations__": members})(tail=5)


@pytest.mark.usefixtures("each_compiler")
def test_a_struct_has_the_compilers_layout(folder):
    kernel = load(folder, SOURCE)
    tiling = kernel.struct("Tiling")(mode=1, length=8, tail=-1, pack_=2)
    tiling.tiles[1].scale = 0.5
    assert tiling.pack() == struct.pack("BQHfHfii", 1, 8, 0, 0, 0, 0.5, -1, 2)
    assert result(kernel, tiling) == 3
    assert kernel.struct("Packed")(in_=1, length=2).pack() == struct.pack("<BI", 1, 2)
    assert isinstance(kernel.struct("Fused")().cube, asc.TCubeTiling)


@pytest.mark.parametrize(("name", "message"), [("Tilling", "Tiling"), ("Flags", "bit-field")])
def test_a_struct_that_cannot_be_given(name, message, folder):
    with pytest.raises(ValueError, match=message):
        load(folder, SOURCE).struct(name)


def test_a_struct_by_hand_may_have_other_names(folder):
    assert run(lambda: result(load(folder, SOURCE), by_hand(MEMBERS))) == [5]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (
            {name: MEMBERS[name] for name in ("mode", "length", "tiles", "reserved", "tail")},
            "its member 'tail' is at byte 36, but the kernel reads 'tail' at byte 32",
        ),
        (
            MEMBERS | {"tail": asc.float32},
            "it has the float 'tail' at byte 32, where the kernel reads the int32_t 'tail'",
        ),
        (
            MEMBERS | {"length": asc.uint32, "more": asc.uint64},
            "its member 'length' is at byte 4, but the kernel reads 'length' at byte 8",
        ),
    ],
    ids=["swapped", "another type", "another size"],
)
def test_a_wrong_struct_is_reported_with_the_members_name(members, message, folder):
    found = error(lambda: result(load(folder, SOURCE), by_hand(members)))
    assert (found.rule, found.message.endswith(message)) == ("struct-mismatch", True), found


def test_another_sign_is_only_a_warning(folder):
    def job():
        return result(load(folder, SOURCE), by_hand(MEMBERS | {"tail": asc.uint32}))

    assert run(job, strict=False) == [5]
    assert "it has the uint32_t 'tail'" in error(job, strict=True).message


def test_a_short_struct_is_told_the_member_that_it_lacks(folder):
    found = error(lambda: result(load(folder, SOURCE), bytes(32)))
    assert "has 40, so it ends before the member 'tail'" in found.message
