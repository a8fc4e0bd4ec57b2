"""Turns a list of diagnostics into the text of a report."""

from collections.abc import Sequence

from hcclsim._diagnostics.diagnostic import Diagnostic

_MAX_SHOWN = 20


def render(diagnostics: Sequence[Diagnostic], colour: bool = False) -> str:
    """If there are too many, errors are kept before the others. The order stays as given."""
    ranked = sorted(diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
    shown = [each for each in diagnostics if each in ranked[:_MAX_SHOWN]]
    blocks = [each._render(colour) for each in shown]
    if len(shown) < len(diagnostics):
        blocks.append(f"... and {len(diagnostics) - len(shown)} more; --report FILE keeps them all")
    return "\n\n".join(blocks)
