"""--html, in headless Chromium and Firefox."""

import os
from decimal import Decimal

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import ROOT, browsers, command, drain, errors, run, write_job
from support.hccl import mixed
from support.timing import LAUNCH_US, copy_in, overlapped, round_chip, work

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>&amp;$title"
SERVER = "Hccl server hccl_world_group"
BLUE, ORANGE, GREY, RED, PINK, INK = [
    "#2f6fd0",
    "#d9720b",
    "#cdd3db",
    "#d11a3a",
    "#f7c6ce",
    "#1c2430",
]
PATH = "#critical-path"


@pytest.fixture(scope="module", params=browsers.BROWSERS)
def browser(request):
    with browsers.start(request.param) as started:
        yield started


@pytest.fixture
def visit(tmp_path, browser):
    """Opens the page that a job has written. It must load nothing else, and raise nothing."""
    yield lambda: browsers.Page(browser, tmp_path / "page.html")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.execute_script("return window.raised") == []


@pytest.fixture
def options(tmp_path):
    return {"chip": round_chip(tmp_path), "html": tmp_path / "page.html"}


@mixed
def uneven(skips=-1):
    work(10 * (1 + asc.get_block_idx()))
    drain()
    if asc.get_block_idx() != skips:
        asc.sync_all()


def numbers(cells):
    return [Decimal(each.removesuffix(" us").replace(",", "")) for each in cells]


def test_the_page_shows_the_overlap(options, visit):
    run(overlapped, 2, **options)
    page = visit()
    assert page.colour_at(0, "cores computing", 20) == BLUE
    assert page.colour_at(0, SERVER, 40) == ORANGE
    assert page.colour_at(0, SERVER, 20) != ORANGE
    [row] = page.rows("#overlap")
    *parts, whole = numbers(row[1:6])
    assert (parts[:3], sum(parts)) == ([38, 22, 22], whole)
    assert page.rows(PATH)[0][:2] == ["Duplicate", "60.0 us"]
    assert page.rows("#links")[0][:3] == ["server", "400,000", "2"]


def test_the_critical_path_joins_turns_and_leaves_nothing_out(tmp_path, visit):
    job = ROOT / "examples/mc2/matmul_all_reduce.py"
    command("launch", "-n", 2, "--html", tmp_path / "page.html", job, "--tiles", 32)
    page = visit()
    rows = page.rows(PATH)
    assert rows[0][0] == "turns of AllReduce (handle 0)"
    assert sum(float(row[2][:-1]) for row in rows) == pytest.approx(100, abs=0.5)
    assert (0, "cores on the critical path") in page.rows_in_view()


def test_each_launch_has_its_own_figures_and_critical_path(options, visit):
    def job():
        launches = overlapped(1, 3), overlapped(1, 40)
        hcclsim.world().all_reduce(np.ones(1 << 20, np.float32))
        return [each.time_us for each in launches]

    times, _ = run(job, 2, **options)
    page = visit()
    assert [(row[0], row[2], row[6]) for row in page.rows("#launches")] == [
        ("1: kernel", "3.0 us", f"{times[0]:.1f} us"),
        ("2: kernel", "40.0 us", f"{times[1]:.1f} us"),
    ]
    assert page.rows(PATH)[0][:2] == ["Duplicate", "40.0 us"]
    page.press_button("#launches", "1: kernel")
    assert page.rows(PATH)[0][:2] == ["AllReduce (handle 0)", "22.0 us"]
    assert page.value("[timeline.from, timeline.to]") == pytest.approx([0, times[0]])
    assert page.colour_at(0, SERVER, 15, above=-7) == RED
    page.press_button(PATH, "whole job")
    assert page.rows(PATH)[0][0].startswith("all_reduce")


def test_zooming_pointing_and_pinning(options, visit):
    run(overlapped, 2, **options)
    page = visit()
    whole = page.text("#range")
    page.point_at(0, SERVER, 40).perform()
    assert "turn 0 of AllReduce (handle 0): 22 us" in page.text("#detail")
    assert "hccl.all_reduce(x, x" in page.text("#detail")
    assert page.colour_at(0, SERVER, 40, above=9) != INK
    page.point_at(0, SERVER, 40).click().perform()
    page.point_at(0, "cores computing", 20).perform()
    assert "turn 0 of" in page.text("#detail")
    assert page.colour_at(0, SERVER, 40, above=9) == INK
    page.press("ESCAPE")
    page.point_at(0, "cores computing", 25).perform()
    assert page.text("#detail").startswith("any core")
    page.point_at(0, SERVER, 40).double_click().perform()
    assert page.value("timeline.to - timeline.from") == pytest.approx(22 * 1.2)
    page.press_button("#timeline", "Whole job")
    assert page.text("#range") == whole


def test_a_wait_is_drawn_and_leads_to_what_ended_it(options, visit):
    run(lambda: uneven[2](), **options)
    page = visit()
    assert page.colour_at(0, "AIV 0 PIPE_S", LAUNCH_US + 15) == GREY
    assert "SyncAll: for AIV 1, the last to arrive" in page.drawn_words()
    page.point_at(0, "AIV 0 PIPE_S", LAUNCH_US + 15).click().perform()
    assert page.text("#detail").startswith("SyncAll: 10 us from 12 us on rank 0, AIV 0 PIPE_S")
    assert "asc.sync_all()" in page.text("#detail")
    page.press_button("#detail", "Duplicate on AIV 1 PIPE_V")
    assert page.text("#detail").startswith("Duplicate: 0.1 us from 21.9 us")


def test_a_turn_leads_to_its_commit_and_wait_out_of_view(options, visit):
    run(overlapped, 2, **options)
    page = visit()
    page.point_at(1, SERVER, 40).double_click().perform()
    page.press(*"wwwwww")
    assert (1, "AIV 0 PIPE_S") not in page.rows_in_view()
    for steps, call in (("[", "Commit"), ("]]", "Wait")):
        page.press(*steps)
        assert page.text("#detail").startswith(f"{call}: ")
        assert (1, "AIV 0 PIPE_S") in page.rows_in_view()
        assert page.value("timeline.isInRange(timeline.selected)")
    page.press_button("#detail", "turn 0 of AllReduce")
    assert page.text("#detail").startswith("turn 0 of")


def test_the_keyboard_opens_a_rank_and_steps_between_spans(options, visit):
    run(overlapped, 2, **options)
    page = visit()
    page.value("timeline.viewport.focus()")
    page.press("DOWN", "ENTER")
    assert (0, "AIV 0 PIPE_V") not in page.rows_in_view()
    page.press("DOWN", "DOWN")
    assert page.text("#detail").startswith("turn 0 of")
    page.press("RIGHT")
    assert page.text("#detail").startswith("turn 1 of")
    page.press("LEFT")
    assert page.text("#detail").startswith("turn 0 of")
    page.press("DOWN", "DOWN", "DOWN", "RIGHT")
    assert (1, "AIV 0 PIPE_V") in page.rows_in_view()


def test_a_race_comes_first_and_links_to_both_sides(tmp_path, visit):
    job = ROOT / "examples/bugs/missing_barrier.py"
    command("launch", "-n", 2, "--html", tmp_path / "page.html", job)
    page = visit()
    assert page.texts("h2")[0] == "Diagnostics"
    assert "missing_barrier.py:27  hccl.commit(handle)" in page.text("#diagnostics")
    assert "stop" not in page.text("#summary")
    for side in (f"{SERVER}: AllReduce (handle 0) writes", "AIV 1 PIPE_MTE3: DataCopy writes"):
        page.press_button("#diagnostics", f"rank 1, {side}")
        track, note = side.split(": ")
        assert f"on rank 1, {track}" in page.text("#detail")
        assert f"error[hccl-buffer-race]: {note}" in page.text("#detail")
        assert (1, track) in page.rows_in_view()


def test_a_deadlock_opens_the_rank_at_fault(options, visit):
    errors(lambda: uneven[3](2 if hcclsim.world().rank == 13 else -1), 16, **options)
    page = visit()
    assert {(13, None), (13, "AIV 0 PIPE_S")} <= set(page.rows_in_view())
    assert page.text("#detail").startswith("SyncAll: blocked from 12 us on rank 13, AIV 0 PIPE_S")
    assert page.colour_at(13, "AIV 1 PIPE_S", 30) == PINK
    assert page.colour_at(13, "AIV 1 PIPE_S", 22, above=0) == RED
    page.press("n")
    assert page.text("#detail").startswith("SyncAll: blocked from 22 us on rank 13, AIV 1 PIPE_S")
    assert "unfinished on rank 13" in page.text("#launches")


def test_the_slowest_of_64_ranks_is_in_view(options, visit):
    run(lambda: uneven[2 if hcclsim.world().rank == 57 else 1](), 64, **options)
    page = visit()
    assert page.rows_in_view()[0] == (57, None)
    words = page.drawn_words()
    assert "rank 57 (slowest)" in words
    assert words[words.index("AIV 1 PIPE_V") - 1] == "rank 57"
    assert [row[0] for row in page.rows("#overlap")] == ["rank 57", "ranks 0-56, 58-63"]


def test_no_rank_goes_missing_when_others_fail(options, visit):
    def job():
        rank = hcclsim.world().rank
        uneven[1]()
        if rank == 1:
            os._exit(1)
        overlapped(1, 3 + rank)

    errors(job, 3, **options)
    page = visit()
    compute = {row[0]: row[1] for row in page.rows("#overlap")}
    assert compute["rank 0 (stopped)"] == "13.0 us"
    assert compute["rank 2 (stopped)"] == "15.0 us"
    assert "rank 1 (stopped)" in compute
    assert "unfinished on ranks 0, 2" in page.text("#launches")
    assert "running when rank 1 stopped is missing" in page.text("#launches")


def test_a_cut_timeline_keeps_its_figures_and_says_what_it_lacks(options, visit, monkeypatch):
    monkeypatch.setattr("hcclsim._rankworker.worker.MAX_SPANS", 200)
    run(lambda: [overlapped(1, us) for us in (3, 30, 20)], 2, **options)
    page = visit()
    assert "cut on ranks 0-1" in page.text("#summary")
    assert [row[2] for row in page.rows("#launches")] == ["3.0 us", "30.0 us", "20.0 us"]
    assert page.rows("#overlap")[0][1] == "53.0 us"
    assert page.rows("#links")[0][1] == "600,000"
    assert (page.rows(PATH), "were cut" in page.text(PATH)) == ([], True)
    page.press_button("#launches", "1: kernel")
    assert ["Duplicate", "3.0 us"] in [row[:2] for row in page.rows(PATH)]


def test_a_full_chip_on_eight_ranks_draws_only_what_is_in_view(tmp_path, visit):
    run(lambda: copy_in(72, 25, 256), 8, html=tmp_path / "page.html")
    page = visit()
    page.point_at(0, None, 1).click().perform()
    assert page.value("timeline.lines.length") > 72
    assert page.value("timeline.job.count") > 8 * 72 * 25
    assert len(page.all("*")) < 300
    drawn = page.value("""(() => {
        let count = 0;
        timeline.canvas.getContext("2d").fillRect = () => count++;
        timeline.draw();
        return count;
    })()""")
    assert 100 < drawn < 72 * 25


def test_users_text_stays_text(tmp_path, visit):
    source = f"""
        import hcclsim
        def kernel(): pass
        kernel.__name__ = {MARKUP!r}
        hcclsim.asc.jit(kernel)[1]()
        hcclsim.new_group([0], {MARKUP!r}).barrier()
        raise ValueError({MARKUP!r})
        """
    job = write_job(tmp_path, source, '"><b>job.py')
    assert command("launch", "-n", 1, "--html", tmp_path / "page.html", job, MARKUP).returncode == 1
    page = visit()
    assert MARKUP in page.text("h1")
    assert MARKUP in page.text("#launches")
    assert f"ValueError: {MARKUP}" in page.text("#diagnostics")
    assert MARKUP in page.text("#detail")
    assert len(page.all("img, b:not(.bad)")) == 0


@pytest.mark.parametrize("job", [lambda: None, lambda: hcclsim.world().all_reduce(np.ones(9))])
def test_a_job_with_no_kernel(tmp_path, visit, job):
    run(job, 2, html=tmp_path / "page.html")
    assert "no kernel was launched" in visit().text("#summary")
