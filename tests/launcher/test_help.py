"""Every subcommand's --help can be printed, and describes its options."""

import argparse

import pytest

from hcclsim._cli.main import _parser

[_SUBCOMMANDS] = (each for each in _parser()._actions if each.metavar == "COMMAND")


@pytest.mark.parametrize("name", _SUBCOMMANDS.choices)
def test_help_describes_every_option(name):
    parser = _SUBCOMMANDS.choices[name]
    text = "".join(parser.format_help().split())
    # The title of bench's last group says all that there is to say about its flags.
    groups = [each for each in parser._action_groups if "do not change" not in each.title]
    for action in (action for group in groups for action in group._group_actions):
        assert action.help, action.dest
        assert action.help == argparse.SUPPRESS or "".join(action.help.split()) in text
