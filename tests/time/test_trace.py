"""--trace, the summary, and the critical path."""

import itertools
import json
from collections import Counter

import numpy as np
import pytest

import hcclsim
from hcclsim._engine.clock import Agent, starting_clock
from hcclsim._engine.timeline import Recording, Work
from hcclsim._launcher.run import run_forked
from hcclsim._options import Options
from hcclsim._records.segments import TraceSegment
from hcclsim._reports.critical_path import CriticalPaths
from hcclsim._reports.launches import launches_of, scopes_of
from hcclsim._reports.spans import Spans, Track, _sorted, join_segments
from support import ROOT, command, errors, run
from support.service import Cluster, finish
from support.timing import LAUNCH_US, overlapped, round_chip
from support.traces import Trace, source_text

EXAMPLE = ROOT / "examples/matmul_all_reduce_add.py"


@pytest.fixture
def trace(tmp_path):
    run(lambda: overlapped(work_us=1), 2, chip=round_chip(tmp_path), trace=tmp_path / "t.json")
    return Trace(tmp_path / "t.json")


def test_a_process_for_each_rank_and_a_track_for_each_pipe(trace):
    tracks = "host stream", "Hccl server hccl_world_group", "AIV 0 PIPE_S", "AIV 0 PIPE_V"
    assert set(trace.slices) == set(itertools.product(("rank 0", "rank 1"), tracks))
    assert trace.whole["otherData"]["format"] == 1
    for slices in trace.slices.values():
        for one, later in itertools.pairwise(slices):
            assert round(one["ts"] + one["dur"], 3) <= later["ts"]


def test_slices_have_their_times_and_source_lines(trace):
    first = trace.slices["rank 1", "AIV 0 PIPE_V"][0]
    assert (first["name"], first["dur"]) == ("Duplicate", 0.1)
    assert "asc.duplicate(" in source_text(first)


def test_arrows_are_numbered_alike_in_whatever_order_their_spans_were_recorded():
    def arrows(order):
        rows = [(0, 0, 5, 5), (0, 1, 5, 5), (1, 0, 7, 8), (1, 0, 9, 10)]  # The first two tie.
        links = np.argsort(order)[[[0, 2], [1, 3]]]
        tracks, nothing = [Track(0, "AIV 0", "PIPE_S"), Track(0, "AIV 1", "PIPE_S")], np.empty(0)
        spans = Spans(tracks, ["Commit", "Wait"], *[nothing] * 4, links)
        return _sorted(spans, np.array(rows)[list(order)])[0].arrows.tolist()

    assert [arrows(order) for order in itertools.permutations(range(4))] == [[[0, 2], [1, 3]]] * 24


@pytest.mark.slow
def test_one_seed_gives_one_trace(tmp_path):
    def trace():
        assert (
            command("launch", "-n", 4, "--trace", "t.json", EXAMPLE, cwd=tmp_path).returncode == 0
        )
        return (tmp_path / "t.json").read_bytes()

    assert len({trace() for _ in range(4)}) == 1


def test_arrows_lead_from_commit_to_the_turn_to_wait(trace):
    ends = {flow["id"]: trace.holder(flow)["name"] for flow in trace.phase("f")}
    arrows = [(trace.holder(flow)["name"], ends[flow["id"]]) for flow in trace.phase("s")]
    turns = [f"turn {number} of AllReduce (handle 0)" for number in range(2)]
    expected = [("Commit", turn) for turn in turns] + [(turn, "Wait") for turn in turns]
    assert sorted(arrows) == sorted(expected * 2)


def test_a_failed_job_still_has_its_trace(tmp_path):
    errors(lambda: (overlapped(work_us=1), 1 / 0), 2, trace=tmp_path / "t.json")
    assert Trace(tmp_path / "t.json").slices["rank 0", "AIV 0 PIPE_V"]


def test_too_many_spans_are_cut_and_said_to_be(tmp_path, monkeypatch):
    monkeypatch.setattr("hcclsim._rankworker.worker.MAX_SPANS", 20)
    run(lambda: (overlapped(), overlapped()), 2, trace=tmp_path / "t.json")
    trace = Trace(tmp_path / "t.json")
    assert (len(trace.phase("X")), trace.whole["otherData"]["cut_ranks"]) == (20, [0, 1])


def test_the_critical_path_crosses_to_the_late_rank(tmp_path):
    def job():
        return overlapped(1, 1 + 4 * hcclsim.world().rank).time_us

    options = Options.parse(chip=round_chip(tmp_path), trace=tmp_path / "t.json")
    outcome = run_forked(job, 2, options, "")
    spans = join_segments(outcome.records.timelines)
    path = CriticalPaths(spans).of_job()
    assert path.times.sum() / 1e6 == pytest.approx(outcome.unpickled_results()[0])
    work = [at for at in path.spans if spans.labels[spans.label[at]].name == "Duplicate"]
    assert spans.rank[work].tolist() == [1] * 50
    # An AllReduce on two ranks sends half of the tensor twice.
    assert spans.sent == {(0, 1, "server_link"): 200_000, (1, 0, "server_link"): 200_000}


def test_a_launch_ends_with_two_lines(tmp_path):
    (job := tmp_path / "job.py").write_text(
        f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n"
        "from support.timing import overlapped; overlapped(1, 30)"
    )
    first, second = command(
        "launch", "-n", 2, "--chip", round_chip(tmp_path), job
    ).stderr.splitlines()
    assert first.startswith(f"hcclsim: predicted {LAUNCH_US + 30 + 22}.")
    assert first.endswith(" us in 1 launch (2 x A2, slowest rank 0)")
    assert second.startswith(
        "hcclsim: compute 30.0 us, communication 0.0 us hidden and 22.0 us exposed; uncalibrated: "
    )


def test_the_path_of_a_launch_starts_and_ends_with_it(tmp_path):
    def job():
        overlapped(1, 3)
        hcclsim.world().all_reduce(np.ones(1 << 18, np.float32))
        return overlapped(1, 1 + 4 * hcclsim.world().rank).time_us

    options = Options.parse(chip=round_chip(tmp_path), trace=tmp_path / "t.json")
    outcome = run_forked(job, 2, options, "")
    spans = join_segments(outcome.records.timelines)
    launch, path = scopes_of(spans, launches_of(spans))[2]
    assert path.times.sum() == path.length == launch.period.figures.time
    assert path.length / 1e6 == pytest.approx(max(outcome.unpickled_results()))
    names = Counter(spans.labels[label].name for label in spans.label[path.spans])
    assert (names["Duplicate"], names["launching kernel"]) == (50, 1)
    assert not any(name.startswith("all_reduce") for name in names)


def test_arrows_and_labels_do_not_depend_on_the_order_of_their_recording():
    def joined(names):
        recording = Recording(room=9)
        spans = {}
        for name in names:
            agent = Agent(0, starting_clock(0), ("AIV 0", name), time=1)
            spans[name] = recording.add(agent, 0, (Work.COMPUTE, name, 0, None))
        recording.arrows = [(spans[name], spans["c"]) for name in names if name != "c"]
        result = join_segments({0: TraceSegment.of(recording, None).pack()})
        return result.arrows.tolist(), result.labels

    assert joined("abc") == joined("bca")


@pytest.mark.slow
def test_the_main_example_repeats_exactly_and_names_only_its_own_lines(tmp_path):
    trace, page, written = tmp_path / "t.json", tmp_path / "p.html", set()
    for _ in range(3):
        command("launch", "-n", 4, "--trace", trace, "--html", page, EXAMPLE).check_returncode()
        written.add((trace.read_text(), page.read_text()))
    assert len(written) == 1
    slices = Trace(trace).phase("X")
    assert {each["args"]["source"].rpartition(":")[0] for each in slices} == {str(EXAMPLE)}
    waits = {(each["name"], each["args"].get("waits_for")) for each in slices}
    assert {("IterateAll", "its cube core"), ("DeQue", "PIPE_MTE2 (MTE2_V)")} <= waits
    functions = {source_text(each) for each in slices if "vector function" in each["name"]}
    assert functions == {"add_vectors(result, summed, extra, rows * N // LANES)"}


@pytest.mark.slow
def test_one_node_gets_the_trace_of_all(tmp_path):
    alone = command("launch", "-n", 4, "--trace", tmp_path / "alone.json", EXAMPLE)
    with Cluster(tmp_path).serve() as cluster:
        nodes = cluster.node(0, EXAMPLE), cluster.node(1, "--trace", "nodes.json", EXAMPLE)
        assert all(finish(node).stderr.endswith(alone.stderr) for node in nodes)
    events = [json.loads((tmp_path / f"{n}.json").read_text()) for n in ("alone", "nodes")]
    assert events[0]["traceEvents"] == events[1]["traceEvents"]
