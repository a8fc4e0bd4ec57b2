"""Compares a kernel's result with a reference, by the vendor's accuracy rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data.arrays import as_array, is_array
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._diagnostics.errors import MismatchError

__all__ = ["assert_close"]


class _Tolerance(NamedTuple):
    rtol: float
    atol: float
    outliers: float  # the fraction of elements that may miss
    reach: float = 100  # how many times its tolerance an outlier may be off


# The vendor's examples give the first three. The others allow one unit in the last place.
_TOLERANCES = {
    "float64": _Tolerance(1e-6, 1e-9, 1e-4),
    "float32": _Tolerance(1e-4, 1e-5, 1e-4),
    "float16": _Tolerance(1e-3, 1e-3, 1e-3),
    "bfloat16": _Tolerance(2**-7, 1e-3, 1e-3),
    "float8_e4m3fn": _Tolerance(2**-3, 2**-9, 0),
    "float8_e5m2": _Tolerance(2**-2, 2**-16, 0),
}
_NO_TOLERANCE = _Tolerance(0, 0, 0)
# How many times the baseline's figure each statistic may be.
_RATIOS = {"maximum error": 10, "mean error": 2, "RMS error": 2, "count of wrong small values": 2}
_SMALL_VALUE, _SMALL_ERROR = 1e-3, 1e-5  # A value below the first is wrong if off by the second.
_CHUNK = 1 << 16  # elements that are widened at a time
_RANGES_SHOWN, _WORST_SHOWN = 8, 5


@dataclass
class _Mismatch:
    wrong: Array  # a flag for each element
    how: str  # completes "3 of 64 elements ..."


def assert_close(
    actual: object,
    expected: object,
    *,
    exact: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    outliers: float | None = None,
    baseline: object = None,
    axes: Sequence[str] | None = None,
    tile: Sequence[int] | None = None,
) -> None:
    """Raise AssertionError, saying which elements are wrong, unless the two arrays agree.

    By default integers must be equal, and floats get the tolerance of `actual`'s dtype. A NaN or
    an infinity only agrees with its like. At most one other rule may be chosen:

    - `exact=True`, for data that is only moved: the same dtype and the same bits.
    - `rtol`, `atol` and `outliers`: `|actual - expected| <= atol + rtol * |expected|`, for all but
      the fraction `outliers` of the elements. Setting either tolerance sets that to 0.
    - `baseline`, for sums over ranks: the result of the unfused operators, where `expected` has
      a wider type. The maximum error may be 10 times the baseline's, and the others twice.

    `axes` names the axes in the message, as in `("rank", "row", "column")`. With `tile`, the shape
    of a tile over the last axes, the message also lists the wrong tiles. If a launch was given
    `actual`, the message ends with the core and line that last wrote its first wrong element.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    limits = {"rtol": rtol, "atol": atol, "outliers": outliers}
    given = {name: _limit(name, value) for name, value in limits.items() if value is not None}
    if bool(exact) + bool(given) + (baseline is not None) > 1:
        raise UsageError("assert_close takes only one of exact, a tolerance and baseline")
    got, wanted = _as_array(actual, "actual"), _as_array(expected, "expected")
    names, tile_shape = _axis_names(axes, got.ndim), _tile_shape(tile, got.ndim)
    if got.shape != wanted.shape:
        raise MismatchError(f"actual has shape {got.shape}, but expected has {wanted.shape}")
    if exact and got.dtype != wanted.dtype:
        raise MismatchError(f"actual has dtype {got.dtype}, but expected has {wanted.dtype}")

    with np.errstate(all="ignore"):
        if exact:
            mismatch = _by_bits(got, wanted)
        elif baseline is not None:
            mismatch = _by_ratio(got, wanted, _as_array(baseline, "baseline"))
        elif got.dtype.kind in "biu" and not given:
            mismatch = _mismatch_if_any(got != wanted, "differ")
        else:
            mismatch = _by_tolerance(got, wanted, _tolerance(got, given))
        if mismatch:
            lines = [*_explain(mismatch, got, wanted, names, tile_shape)]
            raise MismatchError("\n".join(lines + _who_wrote(actual, got, mismatch)))


def _as_array(value: Any, what: str) -> Array:
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray | np.generic):
        value = as_array(what, value)
    try:
        array = np.asarray(value, order="C")
    except ValueError as error:
        raise UsageError(f"{what} must be an array of real numbers: {error}") from None
    if array.dtype.kind not in "biuf" and array.dtype.type.__module__ != "ml_dtypes":
        raise UsageError(f"{what} must be an array of real numbers, not {describe(value)}")
    return array


def _limit(name: str, value: object) -> float:
    most, wanted = (1, "a fraction from 0 to 1") if name == "outliers" else (math.inf, "0 or more")
    if not isinstance(value, Real) or not 0 <= float(value) <= most:
        raise UsageError(f"{name} must be {wanted}, not {describe(value)}")
    return float(value)


def _axis_names(axes: Sequence[str] | None, ndim: int) -> list[str]:
    if axes is None:
        leading = [f"axis {axis}" for axis in range(ndim - 2)]
        return [*leading, "row", "column"] if ndim > 1 else ["element"] * ndim
    if not isinstance(axes, list | tuple) or len(axes) != ndim:
        raise UsageError(f"axes must be a tuple of {ndim} names, one for each axis, not {axes!r}")
    return list(axes)


def _tile_shape(tile: Sequence[int] | None, ndim: int) -> list[int]:
    if tile is not None and not (isinstance(tile, list | tuple) and len(tile) <= ndim):
        raise UsageError(f"tile must be a tuple of at most {ndim} sizes, not {tile!r}")
    return [integer(size, "a tile's size", 1) for size in tile or ()]


def _tolerance(got: Array, given: dict[str, float]) -> _Tolerance:
    default = _TOLERANCES.get(got.dtype.name, _NO_TOLERANCE)
    if not given:
        return default
    return default._replace(outliers=0, reach=math.inf)._replace(**given)


def _errors(got: Array, wanted: Array) -> Iterator[tuple[slice, Array, Array]]:
    """Each chunk's place, its errors, and its expected magnitudes, which are 0 if not finite.

    The error is 0 between equal infinities or two NaNs, and infinite between those and others.
    """
    for start in range(0, got.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        x, y = (each.reshape(-1)[part].astype(np.float64) for each in (got, wanted))
        error, size = np.abs(x - y), np.abs(y)
        if got.dtype == wanted.dtype and got.dtype in (np.int64, np.uint64):
            # float64 would round away a small difference between large integers.
            pair = got.reshape(-1)[part], wanted.reshape(-1)[part]
            error = (np.maximum(*pair) - np.minimum(*pair)).view(np.uint64).astype(np.float64)
        if not np.isfinite(error).all():
            error[np.isnan(error)] = np.inf
            error[(x == y) | (np.isnan(x) & np.isnan(y))] = 0
            size[~np.isfinite(size)] = 0
        yield part, error, size


def _mismatch_if_any(wrong: Array, how: str) -> _Mismatch | None:
    return _Mismatch(np.asarray(wrong), how) if wrong.any() else None


def _by_bits(got: Array, wanted: Array) -> _Mismatch | None:
    x, y = (each.view(f"u{each.itemsize}") for each in (got, wanted))
    return _mismatch_if_any(x != y, "differ in their bits")


def _by_tolerance(got: Array, wanted: Array, tolerance: _Tolerance) -> _Mismatch | None:
    rtol, atol, outliers, reach = tolerance
    wrong, gross = np.empty(got.size, bool), 0
    for part, error, size in _errors(got, wanted):
        bound = atol + rtol * size
        wrong[part] = (error > bound) | np.isinf(error)
        gross += int(np.count_nonzero((error > reach * bound) | np.isinf(error)))
    allowed = math.floor(outliers * got.size)
    how = f"are outside rtol={rtol:g}, atol={atol:g}"
    if np.count_nonzero(wrong) > allowed:
        return _Mismatch(wrong, f"{how}; at most {allowed} may be" if allowed else how)
    return _Mismatch(wrong, f"{how}, and {gross} too far to pass as outliers") if gross else None


def _statistics(got: Array, wanted: Array) -> list[float]:
    """In the order of _RATIOS. The vendor also limits the sum, whose ratio is the mean's."""
    largest = total = squares = small = 0.0
    for _, error, size in _errors(got, wanted):
        largest = max(largest, error.max())
        total += error.sum()
        squares += error @ error
        small += np.count_nonzero((size < _SMALL_VALUE) & (error > _SMALL_ERROR))
    count = max(got.size, 1)
    return [largest, total / count, math.sqrt(squares / count), small]


def _by_ratio(got: Array, wanted: Array, baseline: Array) -> _Mismatch | None:
    if baseline.shape != wanted.shape:
        raise UsageError(f"baseline has shape {baseline.shape}, but expected has {wanted.shape}")
    ours, theirs = _statistics(got, wanted), _statistics(baseline, wanted)
    if not math.isfinite(theirs[0]):
        raise MismatchError(
            "baseline and expected differ in a NaN or an infinity, so the baseline sets no limit; "
            "scale the inputs so that the unfused sums do not overflow"
        )
    theirs[-1] = max(theirs[-1], 1)  # A baseline count of 0 is only luck, so allow 1.
    broken = [
        f"the {name} is {own:.4g}, over {ratio} times the baseline's {base:.4g}"
        for (name, ratio), own, base in zip(_RATIOS.items(), ours, theirs, strict=True)
        if own > ratio * base
    ]
    if not broken:
        return None
    # The statistics name no element, so mark those beyond the widest bound that is exceeded.
    (own_largest, *_), (base_largest, base_mean, *_) = ours, theirs
    bounds = 10 * base_largest, 2 * base_largest, 2 * base_mean, _SMALL_ERROR, 0
    bound = next(each for each in bounds if own_largest > each)
    wrong = np.concatenate([error > bound for _, error, _ in _errors(got, wanted)])
    return _Mismatch(wrong, "\n  ".join([f"are off by more than {bound:.4g}", *broken]))


def _explain(
    mismatch: _Mismatch, got: Array, wanted: Array, names: list[str], tile: list[int]
) -> Iterator[str]:
    wrong = mismatch.wrong.reshape(got.shape)
    count = np.count_nonzero(wrong)
    yield f"{count} of {got.size} elements ({100 * count / got.size:.3g}%) {mismatch.how}"
    for axis, name in enumerate(names):
        others = tuple(other for other in range(got.ndim) if other != axis)
        yield f"  {name}: {_ranges(np.asarray(wrong.any(others)))}"
    if tile:
        yield f"  {' x '.join(map(str, tile))} tile: {_tiles(wrong, tile)}"
    x, y = got[wrong], wanted[wrong]
    for what, found in (("NaN", np.isnan), ("infinite", np.isinf), ("zero", np.logical_not)):
        if number := np.count_nonzero(found(x.astype(np.float64))):
            yield f"  {what}: {'all' if number == count else number} of them"
    errors = np.concatenate([error for _, error, _ in _errors(x, y)])
    places = np.flatnonzero(wrong)
    for worst in np.argsort(-errors, kind="stable")[:_WORST_SHOWN]:
        index = [int(each) for each in np.unravel_index(places[worst], got.shape)]
        yield f"  at {index}: {x[worst]!s}, expected {y[worst]!s}"


def _who_wrote(actual: object, got: Array, mismatch: _Mismatch) -> list[str]:
    from hcclsim._job import context, last_write

    rank = context.existing()
    if rank is None:
        return []
    first = [int(each) for each in np.unravel_index(mismatch.wrong.argmax(), got.shape)]
    # `got` is a copy if `actual` is not contiguous.
    array = as_array("actual", actual) if is_array(actual) else got
    return [f"  {line}" for line in last_write.explain(rank.device, array, first)]


def _ranges(flags: Array) -> str:
    """The indices that are set, as in "0..15, 20 (17 of 64)"."""
    if flags.all():
        return f"all {flags.size}"
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    shown = [
        f"{start}..{end - 1}" if end - start > 1 else str(start)
        for start, end in edges[:_RANGES_SHOWN]
    ]
    return _listed(shown, len(edges), flags)


def _tiles(wrong: Array, tile: list[int]) -> str:
    for axis, size in enumerate(tile, -len(tile)):
        wrong = np.logical_or.reduceat(wrong, np.arange(0, wrong.shape[axis], size), axis)
    if wrong.ndim == 1 or wrong.all():
        return _ranges(wrong)
    found = np.argwhere(wrong)
    return _listed([str(each) for each in found[:_RANGES_SHOWN].tolist()], len(found), wrong)


def _listed(shown: list[str], total: int, flags: Array) -> str:
    more = ", ..." if total > len(shown) else ""
    return f"{', '.join(shown)}{more} ({np.count_nonzero(flags)} of {flags.size})"
