"""A launch in a notebook, and figures that add up as they are shown."""

import random
import re
from dataclasses import replace
from decimal import Decimal

from hcclsim._records.figures import Figures, duration
from support import run
from support.timing import overlapped, round_chip


def test_a_launch_shows_its_summary_in_a_notebook(tmp_path):
    launch = run(lambda: overlapped(1, 3), 2, chip=round_chip(tmp_path))[1]
    html = replace(launch, kernel="<img>")._repr_html_()
    assert f"<b>&lt;img&gt;</b> on rank 1: predicted {launch.time_us:.1f} us" in html
    cells = re.findall(r"<td[^>]*>([^<]+)</td>", html)
    assert cells[1:6:2] == ["3.0 us", "0.0 us", "22.0 us"]
    assert f"Uncalibrated: {launch.uncalibrated[0]}" in html


def test_rounded_parts_add_up_to_the_rounded_whole():
    generator = random.Random(0)
    for _ in range(500):
        alone, hidden, exposed, idle = parts = [generator.randrange(40) * 25_000 for _ in range(4)]
        figures = Figures(alone + hidden + exposed + idle, alone + hidden, hidden, exposed)
        *shown, whole = (Decimal(each.removesuffix(" us")) for each in figures.shown())
        assert (sum(shown), f"{whole} us") == (whole, duration(sum(parts)))
        assert all(abs(a * 10**6 - b) < 10**5 for a, b in zip(shown, parts, strict=True))
