"""Runs one marked test on its ranks, and gives pytest the verdict."""

import inspect
import unittest
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import pytest

from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.errors import SimulationError, is_our_bug
from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.source import is_ours
from hcclsim._diagnostics.wording import rank_list, series
from hcclsim._launcher.run import run_forked
from hcclsim._options import Options
from hcclsim._rankworker.failures import FormattedFailure
from hcclsim._rules.registry import find_rule

_VERDICTS: dict[str, Any] = {"skip": pytest.skip, "xfail": pytest.xfail}


def run_test(
    item: pytest.Function,
    rank_fixtures: list[str],
    /,
    ranks: int | None = None,
    expect: str | Iterable[str] | None = None,
    **given: Any,
) -> None:
    __tracebackhide__ = True
    complaint = ""
    try:
        if any(len(mark.args) > 1 for mark in item.iter_markers("hcclsim")):
            raise UsageError(
                "only ranks can be given without a keyword; name the others, as in chip='A3'"
            )
        expected = _expected_rules(expect)
        options = Options.parse(**given)
        size = options.rank_count(1 if ranks is None and not options.rank_table else ranks)
        if inspect.iscoroutinefunction(item.obj):
            raise UsageError("an async test cannot run on ranks; call asyncio.run in a plain one")
        with nullcontext() if options.debug is None else _terminal_of(item.config):
            main = partial(_run_on_rank, item, rank_fixtures)
            outcome = run_forked(main, size, options, item.nodeid)
    except UsageError as error:
        complaint = f"@pytest.mark.hcclsim: {error}"
    if complaint:  # Failing inside the handler would chain our own traceback to the report.
        pytest.fail(complaint, pytrace=False)
    surprises = [each for each in outcome.diagnostics if each.rule not in expected]
    if any(each.severity == "error" for each in surprises):
        setting = f"ranks={size}, chip={options.chip._spelling!r}, seed={options.seed}"
        pytest.fail(f"{render(surprises)}\n\nReproduce with: {setting}", pytrace=False)
    results = outcome.unpickled_results()
    if None in results and not outcome.failed:
        quitters = rank_list(rank for rank, result in enumerate(results) if result is None)
        pytest.fail(f"{quitters} exited before the end of the test", pytrace=False)
    for verdict, reason in filter(None, results):
        if verdict in _VERDICTS:
            _VERDICTS[verdict](reason)
    if missing := sorted(expected - {each.rule for each in outcome.diagnostics}):
        pytest.fail(f"the test was expected to break {series(missing)}, but did not", pytrace=False)
    for each in surprises:
        item.warn(pytest.PytestWarning(render([each])))


def _expected_rules(expect: object) -> set[str]:
    if expect is None:
        return set()
    names: list[Any] = [expect]
    if isinstance(expect, Iterable) and not isinstance(expect, str):
        names = list(expect)
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"expect must be a rule's name or a list of names, not {expect!r}")
    return {find_rule(name).name for name in names}


@contextmanager
def _terminal_of(config: pytest.Config) -> Iterator[None]:
    """Stop capturing, as pytest does for its own debugger."""
    if hasattr(config, "workerinput"):
        raise UsageError("a worker of pytest-xdist has no terminal for debug=; run with -n 0")
    capture = config.pluginmanager.getplugin("capturemanager")
    if capture:
        capture.suspend(in_=True)
    print()  # pytest has left its line of dots open.
    try:
        yield
    finally:
        if capture:
            capture.resume()


def _run_on_rank(item: pytest.Function, rank_fixtures: list[str]) -> tuple[str, str]:
    """The verdict, and its reason."""
    finalizers = item.session._setupstate.stack[item][0]
    finalizers.clear()  # The parent process runs those.
    subtests = _Subtests(item.config)
    try:
        try:
            for name in rank_fixtures:
                item.funcargs[name] = item._request.getfixturevalue(name)
            _call_body(item)
        finally:
            while finalizers:
                finalizers.pop()()
    except (pytest.skip.Exception, unittest.SkipTest) as skip:
        verdict = "skip", str(skip)
    except pytest.xfail.Exception as failure:
        verdict = "xfail", str(failure)
    except (Exception, SystemExit, pytest.fail.Exception) as error:
        if isinstance(error, SimulationError) or is_our_bug(error):
            raise
        raise FormattedFailure(error, _as_pytest_shows()) from None
    else:
        verdict = "pass", ""
    if subtests.failures:
        raise FormattedFailure(AssertionError(), "\n".join(subtests.failures))
    return verdict


def _call_body(item: pytest.Function) -> None:
    if isinstance(item.instance, unittest.TestCase):
        item.instance.debug()  # This runs setUp and tearDown, and catches nothing.
    else:
        item.obj(**{name: item.funcargs[name] for name in item._fixtureinfo.argnames})


class _Subtests:
    """Collects a rank's failed subtests. The plugins that listen for them belong to the parent."""

    def __init__(self, config: pytest.Config) -> None:
        self.failures: list[str] = []
        hook = config.hook.pytest_runtest_logreport
        for listener in hook.get_hookimpls():
            hook._remove_plugin(listener.plugin)
        config.pluginmanager.register(self)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failures.append(f"in the subtest {report.head_line}\n{report.longreprtext}")


def _as_pytest_shows() -> str:
    info = pytest.ExceptionInfo.from_current()
    users = info.traceback.filter(lambda entry: not is_ours(str(entry.path))).filter(info)
    info.traceback = users or info.traceback
    return str(info.getrepr(style="short", tbfilter=False))
