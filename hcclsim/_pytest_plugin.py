"""`@pytest.mark.hcclsim(ranks=4, chip="A3")` runs a test's body on every rank.

pytest loads this for every test run, so it imports the simulator only when a marked test runs.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pytest

_SWEPT = ("ranks", "chip", "seed")  # A list of values makes one test for each.
_SETTINGS = "_hcclsim_settings"
# These are set up on each rank, since they concern the process that runs the test's body.
_RANK_FIXTURES = {"world", "capsys", "capsysbinary", "capteesys", "capfd", "capfdbinary"}


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "hcclsim(ranks=1, expect=(), **options): run the test on every rank. `expect` names the "
        "rules that it must break; the options are those of hcclsim.run",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    """A file of marked tests may import torch_npu at its top, which happens before any job."""
    is_file = isinstance(collector, pytest.Module) and collector.path.is_file()
    if not (is_file and b"mark.hcclsim" in collector.path.read_bytes()):
        return (yield)
    from hcclsim._torch import finder

    finder.offer()
    try:
        return (yield)
    finally:
        finder.withdraw()


def _marks(node: Any) -> dict[str, Any] | None:
    """A test's own marker overrides its class's, and that its module's."""
    marks = list(node.iter_markers("hcclsim"))
    settings: dict[str, Any] = {}
    for mark in reversed(marks):
        if mark.args:
            settings["ranks"] = mark.args[0]
        settings |= mark.kwargs
    return settings if marks else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    for name, values in (_marks(metafunc.definition) or {}).items():
        if name in _SWEPT and isinstance(values, list | tuple | range):
            metafunc.fixturenames.append(f"{_SETTINGS}_{name}")
            metafunc.parametrize(f"{_SETTINGS}_{name}", values, ids=[f"{name}={v}" for v in values])


@pytest.fixture
def world(request: pytest.FixtureRequest) -> Any:
    """The group of all ranks. Fixtures that use it are set up on every rank too."""
    if _marks(request.node) is None:
        pytest.fail("the world fixture needs @pytest.mark.hcclsim on the test", pytrace=False)
    import hcclsim

    return hcclsim.world()


_ON_RANKS = pytest.StashKey[list[str]]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Iterator[None]:
    """Set up ordinary fixtures once, here. Per-rank fixtures and their users are left out."""
    if not isinstance(item, pytest.Function) or _marks(item) is None:
        return (yield)
    names, definitions = item.fixturenames, item._fixtureinfo.name2fixturedefs
    per_rank = set(_RANK_FIXTURES)
    uses = {
        name: {used for each in definitions.get(name, ()) for used in each.argnames}
        for name in names
    }
    for _ in names:  # This is enough rounds for the longest chain of fixtures.
        per_rank |= {name for name in names if uses[name] & per_rank}
    item.stash[_ON_RANKS] = [name for name in names if name in per_rank]
    # Fixtures that already have a value here are not set up by pytest.
    item.funcargs.update(dict.fromkeys(item.stash[_ON_RANKS]))
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    """Replace the item's own way to run, which differs between functions and unittest methods."""
    settings = _marks(item)
    if settings is None or not isinstance(item, pytest.Function):
        return (yield)
    from hcclsim._pytest_ranks import run_test

    parameters = getattr(getattr(item, "callspec", None), "params", {})
    settings |= {
        name: parameters[key] for name in _SWEPT if (key := f"{_SETTINGS}_{name}") in parameters
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(item, "runtest", partial(run_test, item, item.stash[_ON_RANKS], **settings))
        return (yield)
