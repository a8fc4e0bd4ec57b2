"""--html, in headless Chromium."""

import shutil

import numpy as np
import pytest

import hcclsim
from support import ROOT, command, run, write_job
from support.timing import copy_in, overlapped, round_chip

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>&amp;$title"
COLOUR_AT = """([time, name]) => {
    const line = timeline.lines.find((each) => each.name === name);
    const pen = timeline.canvas.getContext("2d");
    return [...pen.getImageData(timeline.x(time), line.top + 3, 1, 1).data.slice(0, 3)];
}"""
BLUE, ORANGE = [0x2F, 0x6F, 0xD0], [0xD9, 0x72, 0x0B]


@pytest.fixture
def visit(tmp_path):
    """Opens the page that a job has written. It must load nothing else, and raise nothing."""
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    events, url = [], (tmp_path / "page.html").as_uri()
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for kind in ("pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("console", lambda line: line.type == "error" and events.append(line))
        page.on("request", lambda request: request.url == url or events.append(request))

        def open_page():
            page.goto(url)
            page.locator("#range:not(:empty)").wait_for()
            return page

        yield open_page
    assert events == []


def test_the_page_shows_the_overlap(tmp_path, visit):
    run(overlapped, 2, chip=round_chip(tmp_path), html=tmp_path / "page.html")
    page, server = visit(), "Hccl server hccl_world_group"
    assert page.evaluate(COLOUR_AT, [20, "cores computing"]) == BLUE
    assert page.evaluate(COLOUR_AT, [40, server]) == ORANGE
    assert page.evaluate(COLOUR_AT, [20, server]) != ORANGE
    assert page.locator("#overlap td").all_inner_texts()[2:5] == ["60.0 us", "22.0 us", "22.0 us"]
    assert page.locator("#critical-path td").all_inner_texts()[:2] == ["Duplicate", "60.0 us"]
    assert page.locator("#links td").all_inner_texts()[:3] == ["server", "400,000", "2"]


def test_the_critical_path_joins_turns_and_leaves_nothing_out(tmp_path, visit):
    job = ROOT / "examples/mc2/matmul_all_reduce.py"
    command("launch", "-n", 2, "--html", tmp_path / "page.html", job, "--tiles", 32)
    page = visit()
    cells = page.locator("#critical-path td").all_inner_texts()
    assert cells[0] == "turns of AllReduce (handle 0)"
    assert sum(float(share[:-1]) for share in cells[2::5]) == pytest.approx(100, abs=0.5)
    assert "cores on the critical path" in page.evaluate("timeline.lines.map((each) => each.name)")


def test_zooming_and_pointing(tmp_path, visit):
    run(overlapped, 2, chip=round_chip(tmp_path), html=tmp_path / "page.html")
    page = visit()
    whole = page.inner_text("#range")
    place = page.evaluate("({x: timeline.x(40), y: timeline.lines[2].top + 9})")
    page.locator("#canvas").hover(position=place)
    assert "turn 0 of AllReduce (handle 0): 22 us" in page.inner_text("#detail")
    assert "hccl.all_reduce(x, x" in page.inner_text("#detail")
    page.locator("#canvas").dblclick(position=place)
    assert page.evaluate("timeline.to - timeline.from") == pytest.approx(22 * 1.2)
    page.click("#fit")
    assert page.inner_text("#range") == whole


def test_a_full_chip_on_eight_ranks_draws_only_what_is_in_view(tmp_path, visit):
    run(lambda: copy_in(72, 100, 256), 8, html=tmp_path / "page.html")
    page = visit()
    page.locator("#canvas").click(position={"x": 30, "y": 30})
    assert page.evaluate("timeline.lines.length") > 72
    assert page.evaluate("timeline.job.count") > 8 * 72 * 100
    assert page.locator("*").count() < 200
    drawn = page.evaluate("""() => {
        let count = 0;
        timeline.canvas.getContext("2d").fillRect = () => count++;
        timeline.draw();
        return count;
    }""")
    assert 100 < drawn < 72 * 100


def test_users_text_stays_text(tmp_path, visit):
    source = f"""
        import hcclsim
        hcclsim.new_group([0], {MARKUP!r}).barrier()
        raise ValueError({MARKUP!r})
        """
    job = write_job(tmp_path, source, "<b>job.py")
    assert command("launch", "-n", 1, "--html", tmp_path / "page.html", job, MARKUP).returncode == 1
    page = visit()
    assert MARKUP in page.inner_text("h1")
    assert f"ValueError: {MARKUP}" in page.inner_text("#diagnostics")
    assert page.locator("img, b").count() == 0


def test_a_diagnostic_shows_its_source(tmp_path, visit):
    job = ROOT / "examples/bugs/missing_barrier.py"
    command("launch", "-n", 2, "--html", tmp_path / "page.html", job)
    assert "missing_barrier.py:27  hccl.commit(handle)" in visit().inner_text("#diagnostics")


@pytest.mark.parametrize("job", [lambda: None, lambda: hcclsim.world().all_reduce(np.ones(9))])
def test_a_job_with_no_kernel(tmp_path, visit, job):
    run(job, 2, html=tmp_path / "page.html")
    assert "no kernel was launched" in visit().inner_text("#summary")
