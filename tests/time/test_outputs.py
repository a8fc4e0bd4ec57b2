"""Files and terminals that fail while they are written to."""

import io
import os
import pty

import pytest

from hcclsim._data.user_files import replacing
from hcclsim._launcher import progress
from support.processes import read_until


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "my.toml").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(str(path)):
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["my.toml"])


def test_a_write_keeps_modes_and_links(tmp_path):
    (path := tmp_path / "page").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    for each in (path, link):
        with replacing(str(each)) as file:
            file.write(each.name)
        assert (path.read_text(), path.stat().st_mode & 0o777) == (each.name, 0o600)


@pytest.mark.parametrize("next_call", ["show", "hide"])
def test_the_progress_line_outlives_its_terminal(next_call, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    window, terminal = pty.openpty()
    unbuffered = io.TextIOWrapper(io.FileIO(terminal, "w"), write_through=True)
    with unbuffered as stderr, monkeypatch.context() as patch:
        patch.setattr("sys.stderr", stderr)
        line = progress.Progress(range(1))
        line.show()
        assert read_until(window, " us").endswith("s; rank 0 at 0 us")
        os.close(window)
        with pytest.raises(OSError, match="Input/output error"):
            os.write(terminal, b"gone")
        getattr(line, next_call)()  # It meets the same error, and must not raise it.


def test_the_progress_line_counts_wide_characters():
    assert progress._cut("in 融合算子", 8) == "in 融合"
