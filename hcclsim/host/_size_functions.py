"""What the size functions share: how they are declared, and the check of their arguments."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from hcclsim._data.chips import on_950
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import chip
from hcclsim.host._functions import F, Shape, host_function, refuse

Sizes = tuple[int, int] | None  # The most and the fewest bytes, or None after a refusal.
Factors = tuple[int, int]  # How many arrays the size of the input are live, and what is extra.


def size_function(
    name: str, python_name: str | None = None, also_apart: bool = False, **options: Any
) -> Callable[[F], F]:
    """With `also_apart`, Get...MaxTmpSize and Get...MinTmpSize give one of the two sizes each."""

    def decorate(body: F) -> F:
        host_function(name, python_name, outputs=("most", "least"), **options)(body)
        if also_apart:
            for at, word in enumerate(("Max", "Min")):
                cpp = name.replace("MaxMin", word)
                python = (python_name or body.__name__).replace("max_min", word.lower())
                host_function(cpp, python, returns="uint32_t")(_one_size(body, at, cpp))
        return body

    return decorate


def _one_size(body: Callable[..., Sizes], at: int, name: str) -> Callable[..., int]:
    @wraps(body)
    def one(*arguments: Any, **keywords: Any) -> int:
        return (body(*arguments, **keywords) or (0, 0))[at]

    one.__doc__ = f"{name}: the {('most', 'fewest')[at]} bytes of scratch."
    one.__signature__ = inspect.signature(body).replace(return_annotation=int)  # type: ignore[attr-defined]
    return one


def factor_function(name: str, python_name: str | None = None) -> Callable[[F], F]:
    return host_function(name, python_name, outputs=("live_count", "extra"))


def is_950() -> bool:
    return on_950(chip())


def accepts(
    name: str,
    shape: Shape,
    axes: Collection[int],
    type_size: int,
    type_sizes: Collection[int] = (2, 4),
) -> bool:
    """Whether the shape and the size of an element are valid. If they are not, it also warns.

    `axes` lists the numbers of axes that the shape may have. If it is empty, any number will do.
    """
    if not shape or min(shape) <= 0 or (axes and len(shape) not in axes):
        counts = f"{series([*map(str, axes)], 'or')} axes" if axes else "at least one axis"
        refuse(name, f"the shape {tuple(shape)}", f"it takes {counts}, of which none is empty")
        return False
    if type_size not in type_sizes:
        sizes = series([*map(str, type_sizes)], "or")
        refuse(name, f"elements of {type_size} bytes", f"they have {sizes} bytes")
        return False
    return True
