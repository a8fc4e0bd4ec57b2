"""hccl_test's tables are read by their headings."""

from itertools import permutations

import pytest

from hcclsim._data.user_files import BadFile
from hcclsim._tuning.hccl_test import read_rows

SIZE, TIME, BANDWIDTH = "data_size(Bytes):", "aveg_time(us):", "alg_bandwidth(GB/s):"
BUS, CHECK = "bus_bandwidth(GB/s):", "check_result:"
USUAL = SIZE, TIME, BANDWIDTH, CHECK
CELLS = {
    SIZE: ("4096", "1048576"),
    TIME: ("31.25", "125.00"),
    BANDWIDTH: ("0.13107", "8.38861"),
    BUS: ("0.22938", "14.68006"),
    CHECK: ("success", "NULL"),
    "min_time(us):": ("30.00", "120.00"),
    "count:": ("1024", "262144"),
    "type:": ("fp32", "fp32"),
    "root:": ("NULL", "NULL"),
    "latency(ms)": ("0.03125", "0.125"),
}
MEASURED = [(4096, 31.25), (1048576, 125.0)]
NOISE = """
[ERROR] rank 0 init failed
2024 12 init failed
12:00:01 123 send success
retry | failed
set the data size, and a timeout
| 0  0 | 4321 | python | 110 |
|---|---|---|---|
"""


def table(*headings, separator=" | ", prefix=""):
    lines = [headings, *zip(*(CELLS[each] for each in headings), strict=True)]
    return "".join(prefix + separator.join(line) + "\n" for line in lines)


def read(text):
    return [row[2:] for row in read_rows(text, pytest.fail)]


@pytest.mark.parametrize("separator", [" | ", "\t", ",", ";", "  "])
def test_columns_may_come_in_any_order(separator):
    for headings in permutations([*USUAL, BUS]):
        assert read(table(*headings, separator=separator)) == MEASURED, headings


@pytest.mark.parametrize("extra", [BUS, "min_time(us):", "count:", "type:", "root:"])
@pytest.mark.parametrize("prefix", ["", "[1,0]<stdout>:", "node-1 | ", "| ", "12:00:01 "])
def test_an_extra_column_is_harmless_anywhere(extra, prefix):
    for at in range(len(USUAL) + 1):
        assert read(table(*USUAL[:at], extra, *USUAL[at:], prefix=prefix)) == MEASURED, at


@pytest.mark.parametrize(
    "text",
    [
        table(SIZE, TIME),
        table(TIME, SIZE, BANDWIDTH),
        table(SIZE, "latency(ms)", BANDWIDTH, CHECK),
        table(*USUAL).partition("\n")[2],
        table(*USUAL).replace(" | alg", "\nalg"),
        table(*USUAL).replace(" | ", "\n", 3),
        table(*USUAL).replace(TIME, "耗时").replace(CHECK, "结果"),
        table(*USUAL, BUS, separator="  ").replace("_", " ").replace("(", " ("),
        table(*USUAL, BUS, separator=";").replace(".", ",", 4),
        table(*USUAL, BUS, separator='","', prefix='"').replace("\n", '"\n'),
        table(*USUAL, separator=",").replace("4096", "4096.0").replace("NULL", ""),
        table(*USUAL).replace("success\n", f"success{NOISE}"),
        table(*USUAL, BUS).replace("0.22938\n", f"0.22938{NOISE}"),
    ],
    ids=range(13),
)
def test_other_forms_give_the_same_rows(text):
    assert read(text) == MEASURED


def test_each_table_has_its_own_heading():
    bare = "mpirun -n 2 ./all_reduce_test\n" + table(*USUAL).partition("\n")[2]
    assert read(table(*USUAL) + table(CHECK, BUS, TIME, SIZE) + bare) == MEASURED * 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (table(SIZE, TIME, BANDWIDTH, BUS, CHECK).partition("\n")[2], "their table's heading"),
        (table(SIZE, BANDWIDTH, CHECK), "line 1 has 0 columns of times"),
        (table(SIZE, "latency(ms)", "min_time(us):", CHECK), "line 1 has 2 columns of times"),
        (table(*USUAL).replace("(us)", "(cycles)"), "line 1 has times in 'cycles'"),
        (table(*USUAL).replace("Bytes", "KB"), "line 1 has sizes in 'KB'"),
        (table(CHECK, TIME, SIZE).replace("NULL", "failed"), "line 3 says that the check failed"),
        (table(*USUAL).replace("1048576", "1 048 576"), "line 3 has '1 048 576'"),
        (table(*USUAL).replace("125.00", "1,250"), "line 3 has '1,250'"),
        (table(*USUAL, separator="\t").replace("31.25", "n/a"), "line 2 has 'n/a'"),
    ],
    ids=range(9),
)
def test_what_could_be_misread_is_refused(text, complaint):
    with pytest.raises(BadFile, match=complaint):
        read(text)
