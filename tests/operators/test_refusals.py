"""A wrong call is refused in the OpDef's own names."""

import re

import numpy as np
import pytest

import hcclsim
from support.cpp import needs_compiler
from support.operators import PROJECT, X, operator

pytestmark = needs_compiler

HALVES, INTEGERS = X.astype(np.float16), X.astype(np.int32)
CALLS = {
    "Affine's input 'x' is int32, but its OpDef takes DT_FLOAT16 or DT_FLOAT": ([INTEGERS], {}),
    "'shift' is float16, but with 'x' as DT_FLOAT, its OpDef takes DT_FLOAT": ([X, HALVES], {}),
    "Affine's output 'y' is float16": ([X], {"out": HALVES}),
    "Affine's input 'x' is missing": ([], {"shift": X}),
    "Affine's input 'x' is given twice": ([X], {"x": X}),
    "Affine's input 'x' must be an array or a tensor": ([[1.0]], {}),
    "Affine has 2 inputs, but is given 3": ([X, X, 0.5], {}),
    "Affine has no input or attribute 'alpah'; did you mean alpha?": ([X], {"alpah": 1}),
    "Affine has no input or attribute 'y'; pass outputs in out=": ([X], {"y": X}),
    "Affine has no output 'z'; it has y": ([X], {"out": {"z": X}}),
    "Affine has 1 output (y), but out= gives 2": ([X], {"out": (X, X)}),
    "Affine's attribute 'alpha'": ([X], {"alpha": "much"}),
    "Affine's attribute 'offsets' is a ListInt, so it takes a list": ([X], {"offsets": 1}),
    "an element of Affine's attribute 'offsets'": ([X], {"offsets": [0.5]}),
    "Ends's attribute 'factor' is required": ([[INTEGERS]], {}),
    "Ends's input 'tensors' is dynamic, so it takes a list": ([INTEGERS], {"factor": 1}),
    "the tensors of Ends's input 'tensors' must all have one dtype": (
        [[INTEGERS, X]],
        {"factor": 1},
    ),
    "Probe's input 'axes' (int64) must be an integer": ([X, [1, 1.9]], {}),
    "Probe's input 'axes' (int64) must be an integer, not": ([X, "12"], {}),
    "TwoSums's attribute 'row' is '', but": ([X], {"row": "", "column": "", "out": (X, X)}),
    "TwoSums's attribute 'row' is required; pass row=hcclsim.world()": ([X], {}),
    "TwoSums's output 'across' has no known shape, since it has no InferShape; pass an array": (
        [X],
        {"row": "a", "column": "b"},
    ),
    "TwoSums's attribute 'row' is 'a', but this rank is in no group of that name": (
        [X],
        {"row": "a", "column": "b", "out": (X, X)},
    ),
}


@pytest.mark.parametrize("message", CALLS)
def test_a_wrong_call(message):
    [name] = re.findall("Ends|Probe|TwoSums", message) or ["Affine"]
    inputs, named = CALLS[message]
    with pytest.raises(ValueError, match=re.escape(message)):
        operator(name)(*inputs, **named)


@pytest.mark.parametrize(
    ("folder", "name", "message"),
    [
        (PROJECT, None, "has several operators; name Affine, Ends, Faulty, Probe or TwoSums"),
        (PROJECT, "Afine", "has no operator Afine; did you mean Affine?"),
        (PROJECT / "op_kernel", None, f"has no op_host folder; load '{PROJECT}'"),
        (PROJECT / "absent", None, "there is no folder"),
    ],
    ids=["no name", "a wrong name", "a part of a project", "no folder"],
)
def test_a_wrong_project(folder, name, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        hcclsim.load_operator(folder, name)


def test_the_name_may_be_spelt_as_its_file_is():
    assert operator("two_sums").name == "TwoSums"
