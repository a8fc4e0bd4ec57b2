"""Chip profiles, as users write and save them."""

import pytest

import hcclsim
from hcclsim._cli.main import main
from hcclsim._data.profile_files import load_chip, profile_text
from support import run

PROFILE = """\
format = 1
base = "A2"
aic_count = 20
aiv_count = 40

[timing.server_link]
gb_s = { value = 28.5, basis = "measured", source = "our \\"rack\\" 测" }
"""


def saved(folder, data):
    (path := folder / "my.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


@pytest.mark.parametrize("name", ["950", "A3", "A2"])
def test_every_built_in_figure_has_a_source(name):
    assert all(figure.source for figure in load_chip(name)._figures.values())


@pytest.mark.parametrize(
    "data",
    [
        PROFILE,
        PROFILE.encode("utf-8-sig"),
        PROFILE.encode("utf-16"),
        PROFILE.replace("\n", "\r\n"),
        PROFILE.replace("20", '"20"').replace("28.5", '"28.5"').replace("A2", "a2"),
    ],
    ids=["clean", "BOM", "UTF-16", "CRLF", "strings"],
)
def test_a_file_overrides_only_what_it_names(tmp_path, data):
    chip = load_chip(saved(tmp_path, data))
    assert (chip.name, chip.aic_count, chip.ub_size) == ("A2", 20, 192 * 1024)
    assert chip._figures["timing.server_link.gb_s"] == (28.5, "measured", 'our "rack" 测')
    assert load_chip(saved(tmp_path, profile_text(chip)))._figures == chip._figures


def test_ranks_get_the_profile(tmp_path):
    assert run(lambda: hcclsim.chip().aiv_count, 2, chip=saved(tmp_path, PROFILE)) == [40, 40]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format = 1", "format = 2", "it has format 2, but this hcclsim reads 1"),
        ('base = "A2"', "", "start it with the chip that it changes"),
        ("aiv_count = 40", "", "set it to 40"),
        ("gb_s", "gbs", "did you mean"),
        ("28.5", "-1", "must be a number from"),
        ("28.5", "nan", "must be a number from"),
        ("28.5", '"fast"', "must be a number, not"),
        ('"measured"', '"guessed"', "the basis of timing.server_link.gb_s must be one of"),
        ("value = 28.5", "valeu = 28.5", "must be a value, or a table of value, basis and source"),
        ("= 20", "= 20.5", "must be a whole number"),
        ("[timing", "timing", "it is not TOML"),
        ("= 20", "=\xa020", r"'aic_count =\xa020'"),
        ("gb_s = { value = 28.5", "port_gb_s = { value = 1e-300", "at least 0.001"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, old, new, complaint, capsys):
    path = saved(tmp_path, PROFILE.replace(old, new))
    assert main(["bench", "all_reduce", "--chip", str(path)]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert complaint in line
