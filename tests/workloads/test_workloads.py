"""The fused operators of examples/mc2. Each checks its own result, and must be silent."""

import re
import sys

import pytest

from support import ROOT, command, complaints, errors, lines_of, run

pytestmark = pytest.mark.slow

FOLDER = ROOT / "examples" / "mc2"
MOE, ADD_RMS_NORM = "moe_dispatch_combine", "matmul_all_reduce_add_rms_norm"
CHIPS = {  # the first is the one in its docstring
    "all_gather_matmul": ["950", "A3", "A2"],
    "matmul_reduce_scatter": ["950", "A3", "A2"],
    "matmul_all_reduce": ["950", "A3", "A2"],
    ADD_RMS_NORM: ["A2", "A3"],
    "all_to_all_v_grouped_matmul": ["950", "A3"],
    MOE: ["A3", "A2"],
}
SMALL_RUNS = [
    (name, chip, ranks, seed)
    for name, (first, *others) in CHIPS.items()
    for chip, ranks, seed in [(first, 2, 0), (first, 4, 0), (first, 4, 1)]
    + [(other, 2, 2) for other in others]
]


def example(name):
    """Imports it. Only ranks call this, so the test's own process stays as it was."""
    sys.path.insert(0, str(FOLDER))
    return __import__(name)


def job(name, *argv):
    return lambda: example(name).main(list(argv))


def edited_moe(folder, old, new, *argv):
    source = (FOLDER / f"{MOE}.py").read_text()
    assert source.count(old) == 1
    (folder / "edited.py").write_text(source.replace(old, new))

    def edited():
        sys.path.insert(0, str(folder))
        example("edited").main(list(argv))

    return edited


def assert_one_line(capfd, ranks, ending=""):
    printed = capfd.readouterr()
    [line] = printed.out.splitlines()
    assert line.startswith(f"[rank 0] correct on {ranks} ranks: ")
    assert line.endswith(ending)
    assert printed.err == ""


@pytest.mark.parametrize(("name", "chip", "ranks", "seed"), SMALL_RUNS)
def test_small_shape(name, chip, ranks, seed, capfd):
    run(job(name), ranks, chip=chip, seed=seed)
    assert_one_line(capfd, ranks)


@pytest.mark.parametrize("tiles", [1, 7, 16])
@pytest.mark.parametrize("name", ["matmul_all_reduce", ADD_RMS_NORM])
def test_any_number_of_tiles(name, tiles, capfd):
    run(job(name, "--shape", "32", "64", "128", "--tiles", str(tiles)), 2, chip=CHIPS[name][0])
    assert_one_line(capfd, 2, f"M=32, K=64, N=128, tiles={tiles}")


def test_the_grouped_matmuls_routing_is_skewed_and_has_zeros():
    [counts] = run(lambda: example("all_to_all_v_grouped_matmul").route(96, 4, 3))
    loads = counts.sum(axis=0)
    assert loads.min() == 0
    assert loads.max() > 3 * loads.mean()
    assert (counts[:, loads > 0] == 0).any()


@pytest.mark.parametrize("name", CHIPS)
def test_real_shape(name):
    ranks, path = 16 if name == MOE else 8, FOLDER / f"{name}.py"
    options = "-n", ranks, "--chip", CHIPS[name][0], "--strict", "--timeout", 1200
    result = command("launch", *options, path, "--real", timeout=None)
    assert (result.returncode, complaints(result)) == (0, "")
    assert result.stdout.startswith(f"[rank 0] correct on {ranks} ranks: ")


# A combine at whose end every rank tells every other that it has finished.
HANDSHAKE = """
    stage.weigh_results(scales, y)
    if {leaves}:
        return
    if asc.get_block_idx() == 0:
        done = stage.mailboxes(stage.ep.get_windows_out_addr, stage.ep_rank, stage.ep_size, 0)
        done.start += 1 << 20
        for rank in range(stage.ep_size):
            done.set_flag(rank, stage.ep_rank)
        done.wait(range(stage.ep_size))
"""


def test_a_rank_with_no_tokens_leaves_combine_without_writing_its_flag(tmp_path):
    def variant(leaves):
        old, new = "\n    stage.weigh_results(scales, y)\n", HANDSHAKE.format(leaves=leaves)
        return edited_moe(tmp_path, old, new, "--rounds", "one-rank")

    [found] = errors(variant("stage.row_count == 0"), 2, chip="A3")
    assert found.rule == "deadlock"
    assert re.search(r"on rank 0 .* polls bytes [\d.]+ of rank 0's output window", found.message)
    assert "nobody is left" in found.message
    assert len(run(variant("False"), 2, chip="A3")) == 2


def test_dispatch_writes_no_flag_for_an_expert_with_no_tokens(tmp_path):
    old = "self.ep_mail.set_flag(*self.box_of(expert))"
    faulty = edited_moe(tmp_path, old, f"expert in chosen and {old}", "--rounds", "one-rank")
    [found] = errors(faulty, 2, chip="A3")
    assert found.rule == "deadlock"
    assert "of rank 1's input window" in found.message
    assert "also with nothing to send" in str(found)


def test_two_dispatches_that_share_one_half(tmp_path):
    rounds = "--rounds", "one-rank", "one-rank"
    faulty = edited_moe(tmp_path, "1 - asc.read_gm_by_pass_dcache(self.state)", "0", *rounds)
    race = next(each for each in errors(faulty, 2, chip="A3") if each.rule == "window-race")
    # Rank 0 needs nothing back from rank 1, so it can be a whole round ahead.
    slow, fast = sorted(race.sites, key=lambda site: "of rank 0" in site.note)
    assert "of rank 1 in its launch 1" in slow.note
    assert "of rank 0 in its launch 3" in fast.note
    assert any("self.outgoing" in line for line in lines_of(race))
    assert "two halves" in race.hint
    assert len(run(job(MOE, *rounds), 2, chip="A3")) == 2
