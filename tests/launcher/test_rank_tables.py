"""Rank tables, as people save them. The addresses are from the range kept for documentation."""

import json
import os

import pytest

import hcclsim
from hcclsim._data.rank_table import read_rank_table
from support import command, run, write_job


def servers_table(version="1.0"):
    def device(rank):
        fields = {"device_id": rank % 2 + 4, "rank_id": rank, "super_device_id": rank}
        return {"device_ip": "192.*.*.*", **{key: str(value) for key, value in fields.items()}}

    servers = [
        {"server_id": f"192.0.2.{n}", "device": [device(2 * n), device(2 * n + 1)], "note": "x"}
        for n in range(2)
    ]
    pods = [{"super_pod_id": "0", "server_list": [{"server_id": s["server_id"]} for s in servers]}]
    table = {"version": version, "server_count": "2", "server_list": servers, "status": "completed"}
    return table | {"super_pod_list": pods} if version == "1.2" else table


TABLES = {
    "1.0": servers_table(),
    "1.2": servers_table("1.2"),
    "2.0": {
        "version": "2.0",
        "rank_count": 4,
        "rank_list": [
            {"rank_id": rank, "level_list": [{"net_layer": 0, "net_instance_id": f"b{rank // 2}"}]}
            for rank in (3, 1, 0, 2)
        ],
    },
    "legacy": {
        "group_count": "1",
        "group_list": [
            {
                "instance_count": "2",
                "instance_list": [
                    {"pod_name": name, "server_id": name, "devices": [{"device_id": "0"}] * 2}
                    for name in "ab"
                ],
            }
        ],
    },
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "integers": lambda text: text.replace('"2"', "2").replace('"1"', "1").encode(),
    "strings": lambda text: text.replace(": 4", ': "4"').replace(": 0", ': " 0"').encode(),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_every_format_however_it_is_saved(table, save, tmp_path):
    (path := tmp_path / "table.json").write_bytes(save(json.dumps(table, indent=1)))
    assert read_rank_table(str(path)).servers == (0, 0, 1, 1)


DEVICE = "server_list[1].device[1]"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"super_device_id": "3"', '"super_device_id": ""', f"{DEVICE}.super_device_id is empty"),
        (
            '"super_device_id": "3"',
            '"super_device_id": "0"',
            f"server_list[0].device[0].super_device_id and {DEVICE}.super_device_id are both 0",
        ),
        ('"rank_id": "3"', '"rank_id": "2"', f"{DEVICE}.rank_id are both 2"),
        ('"rank_id": "3"', '"rank_id": "7"', "4 ranks must be numbered 0 to 3"),
        ('"rank_id": "3"', '"rank_id": "three"', "must be a whole number, not 'three'"),
        ('"rank_id": "3"', '"rank": "3"', f"{DEVICE}.rank_id is missing"),
        ('"server_count": "2"', '"server_count": "3"', "server_count is 3, but the table lists 2"),
        ('"completed"', '"initializing"', "status is 'initializing'"),
        ('"version"', '// the version\n"version"', "line 1, column 2: JSON has no comments"),
        ('"server_list"', '"servers"', "it has none of server_list"),
    ],
)
def test_a_mistake_gets_the_file_field_and_entry(old, new, message, tmp_path):
    (path := tmp_path / "table.json").write_text(json.dumps(TABLES["1.2"]).replace(old, new))
    with pytest.raises(ValueError, match=r"table\.json") as failure:
        hcclsim.run(print, 4, rank_table=path)
    assert message in str(failure.value)


def test_the_table_gives_the_number_of_ranks(tmp_path):
    (path := tmp_path / "table.json").write_text(json.dumps(TABLES["1.0"]))
    job = write_job(tmp_path, "import os; print(os.environ['RANK_SIZE'])")
    assert command("launch", "--rank-table", path, job).stdout.count(" 4\n") == 4
    assert "has 8 ranks, but" in command("launch", "-n", 8, "--rank-table", path, job).stderr
    assert run(lambda: os.environ["RANK_TABLE_FILE"], 4, rank_table=path)[0] == str(path)
