"""How a project's folder is read and compiled."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import hcclsim
from support import error, errors, lines_of, run
from support.cpp import needs_compiler
from support.operators import PROJECT, X, affine_project, edit

pytestmark = [needs_compiler, pytest.mark.slow]


def last_element(folder, name=None, **how):
    return hcclsim.load_operator(folder, name, **how)(X)[-1, -1]


def test_ranks_share_one_compile_until_the_content_changes(tmp_path, monkeypatch):
    project = affine_project(tmp_path / "my operator é")
    real, log = shutil.which("g++") or shutil.which("clang++"), tmp_path / "log"
    (wrapper := tmp_path / "c++").write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {real} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("CXX", str(wrapper))

    def outcome(ranks):
        log.write_text("")
        results = set(run(lambda: last_element(project), ranks))
        # Each process that compiles also asks for the compiler's version.
        return results, sum("-dM" not in line for line in log.read_text().splitlines())

    results, compiles_for_one = outcome(1)
    assert (results, outcome(4)) == ({31.5}, ({31.5}, 0))
    monkeypatch.setenv("HCCLSIM_CACHE", str(tmp_path / "empty"))
    assert outcome(4)[1] <= compiles_for_one
    edit(project / "op_host/affine.cpp", "Float(0.5)", "Float(2)")
    assert outcome(4)[0] == {126}


def test_the_kernel_gets_the_options_in_its_cmake_file(tmp_path):
    project = affine_project(tmp_path)
    (project / "op_kernel/extra").mkdir()
    (project / "op_kernel/extra/more.h").write_text("constexpr int MORE = FIRST + SECOND;")
    edit(project / "op_kernel/affine.cpp", "using namespace", '#include "more.h"\nusing namespace')
    edit(project / "op_kernel/affine.cpp", "tiling.offsets[row]", "MORE")
    (project / "op_kernel/CMakeLists.txt").write_text("""
        add_ops_compile_options(ALL OPTIONS -DFIRST=100  # -DFIRST=1
                                -I${CMAKE_CURRENT_SOURCE_DIR}/extra)
        add_ops_compile_options(Affine COMPUTE_UNIT Ascend950 OPTIONS -DSECOND=20)
        add_ops_compile_options(Affine COMPUTE_UNIT Ascend910B OPTIONS -DSECOND=30)
        add_ops_compile_options(Other OPTIONS -DFIRST=2)
        if ("${CMAKE_BUILD_TYPE}x" STREQUAL "Debugx")
            add_ops_compile_options(ALL OPTIONS -DFIRST=3)
        endif()
        """)
    assert run(lambda: last_element(project)) == [151.5]
    assert run(lambda: last_element(project), chip="A2") == [161.5]
    assert run(lambda: last_element(project, defines={"FIRST": 0})) == [51.5]


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "gbk"])
def test_auto_sync_follows_the_cmake_file_unless_it_is_given(saved, tmp_path):
    project = affine_project(tmp_path)
    options = "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)\r\n# 同步\r\n"
    (project / "op_kernel/CMakeLists.txt").write_bytes(options.encode(saved))
    assert {each.rule for each in errors(lambda: last_element(project), chip="A2")} == {"pipe-race"}
    assert run(lambda: last_element(project, auto_sync=True), chip="A2") == [31.5]


def test_kernel_options_may_stand_in_the_cmake_file_of_op_host(tmp_path):
    project = affine_project(tmp_path)
    (project / "op_host/extra").mkdir()
    (project / "op_host/extra/more.h").write_text("constexpr int MORE = FIRST;")
    edit(project / "op_kernel/affine.cpp", "using namespace", '#include "more.h"\nusing namespace')
    edit(project / "op_kernel/affine.cpp", "tiling.offsets[row]", "MORE")
    (project / "op_host/CMakeLists.txt").write_text("""
        add_ops_compile_options(
            OP_NAME Affine
            OPTIONS --cce-auto-sync=off -DFIRST=100 -I${CMAKE_CURRENT_SOURCE_DIR}/extra
        )
        add_ops_compile_options(OP_NAME Other OPTIONS -DFIRST=2)
        """)
    assert {each.rule for each in errors(lambda: last_element(project), chip="A2")} == {"pipe-race"}
    assert run(lambda: last_element(project, auto_sync=True), chip="A2") == [131.5]


def test_host_sources_as_windows_saves_them(tmp_path):
    project = affine_project(tmp_path)
    for path, encoding in zip(sorted(project.glob("op_host/*")), ["utf-8-sig", "gbk"], strict=True):
        path.write_bytes((path.read_text() + "// 切分\n").replace("\n", "\r\n").encode(encoding))
    (project / "op_host/._affine.cpp").write_bytes(b"\0\5\26\7")
    assert run(lambda: last_element(project)) == [31.5]


def test_a_source_that_does_not_compile_stops_only_its_own_operator(tmp_path):
    project = affine_project(tmp_path)
    shutil.copy(PROJECT / "op_host/faulty.cpp", project / "op_host")
    edit(project / "op_host/faulty.cpp", "total / parts", "total / pieces")
    assert run(lambda: last_element(project, "Affine")) == [31.5]
    found = error(lambda: last_element(project, "Faulty"))
    assert "faulty.cpp" in found.message
    assert "pieces" in found.message


def test_host_sources_replace_the_files_of_op_host(tmp_path):
    project = affine_project(tmp_path)
    (moved := project / "elsewhere.cpp").write_text((project / "op_host/affine.cpp").read_text())
    edit(moved, "Float(0.5)", "Float(3)")
    assert run(lambda: last_element(project, host_sources=[moved])) == [189]


def test_a_kernel_whose_parameters_are_not_those_of_the_op_def(tmp_path):
    project = affine_project(tmp_path)
    edit(project / "op_kernel/affine.cpp", "GM_ADDR workspace,", "")
    assert error(lambda: last_element(project)).message.endswith(
        "Affine's kernel takes (x, shift, y, tilingGM), but its OpDef gives it "
        "(x, shift, y, workspace, tiling)"
    )


def test_a_failure_of_infer_shape(tmp_path):
    project = affine_project(tmp_path)
    copy = "*context->GetOutputShape(0) = *context->GetInputShape(0);"
    edit(project / "op_host/affine.cpp", copy, "if (context) return ge::GRAPH_FAILED;")
    found = error(lambda: last_element(project))
    assert (found.rule, found.message) == ("tiling-failed", "Affine's InferShape returns a failure")
    assert lines_of(found) == ["if (context) return ge::GRAPH_FAILED;"]


@pytest.mark.parametrize("out", [None, ()])
def test_an_output_with_an_inputs_name_is_updated_in_place(out, tmp_path):
    project = affine_project(tmp_path)
    optional = 'Output("x").ParamType(ops::OPTIONAL)'
    edit(project / "op_host/affine.cpp", 'Output("y").ParamType(ops::REQUIRED)', optional)
    edit(project / "op_kernel/affine.cpp", "DTYPE_Y", "DTYPE_X_REF")
    x = X.copy()
    assert hcclsim.load_operator(project)(x, out=out) is x
    np.testing.assert_array_equal(x, X / 2)


def add_twin(project):
    """A second operator, made as people do it: by copying the first and renaming too little."""
    for path in list(project.rglob("affine*")):
        text = re.sub(r"\bAffine\b", "Twin", path.read_text()).replace("affine", "twin")
        path.with_name(path.name.replace("affine", "twin")).write_text(text)


def test_two_operators_may_share_a_tilings_name_only_if_they_agree(tmp_path):
    add_twin(project := affine_project(tmp_path))
    assert run(lambda: last_element(project, "Twin")) == [31.5]
    edit(project / "op_host/affine_tiling.h", "float, alpha", "int32_t, alpha")
    message = r"twin\.cpp and .*affine\.cpp define the tiling optiling::AffineTiling differently"
    with pytest.raises(ValueError, match=message):
        hcclsim.load_operator(project, "Twin")


@pytest.mark.parametrize(
    ("source", "name"), [("ends_def.cpp", None), ("op_tiling/ends_tiling.cpp", "Ends")]
)
def test_a_stray_copy_of_a_source_is_refused(source, name, tmp_path):
    def is_another_operators(folder, names):
        return [each for each in names if "." in each and not each.startswith("ends")]

    shutil.copytree(PROJECT, project := tmp_path / "project", ignore=is_another_operators)
    path = project / "op_host" / source
    shutil.copy(path, path.with_name("old copy.cpp"))
    with pytest.raises(ValueError, match=rf"more than once, at .*{source}:\d+ and .*old copy"):
        hcclsim.load_operator(project, name)


@pytest.mark.parametrize("key", ["(11UL)", "0xb", "WITH_SHIFT", "keys::SHIFTED"])
def test_keys_are_found_however_they_are_spelt(key, tmp_path):
    project = affine_project(tmp_path)
    constants = "constexpr int ONE = 1, WITH_SHIFT = 11; namespace keys { enum { SHIFTED = 11 }; }"
    edit(project / "op_kernel/affine.cpp", "using namespace", f"{constants} using namespace")
    edit(project / "op_kernel/affine.cpp", "IS(11)", f"IS({key})")
    edit(project / "op_host/affine.cpp", "? 11 : 10", "? 11 : 12")
    found = error(lambda: last_element(project))
    assert found.message.endswith("has TILING_KEY_IS only for 10 and 11")


@pytest.mark.parametrize("key", ["9 + 1", "(4) + (6)", "TEN"])
def test_a_computed_key_is_no_false_alarm(key, tmp_path):
    project = affine_project(tmp_path)
    edit(
        project / "op_kernel/affine.cpp",
        "using namespace",
        "const int TEN = 5 * 2; using namespace",
    )
    edit(project / "op_kernel/affine.cpp", "IS(10)", f"IS({key})")
    assert run(lambda: last_element(project)) == [31.5]


def test_a_struct_that_the_host_copies_as_bytes_is_compared_with_its_namesake(tmp_path):
    (tmp_path / "op_kernel").mkdir()
    (tmp_path / "op_host").mkdir()
    host, kernel = (
        Path(shutil.copy(PROJECT / part / "faulty.cpp", tmp_path / part))
        for part in ("op_host", "op_kernel")
    )
    edit(host, "uint32_t words[2];", "uint32_t words[2], rows, columns;")
    copied = "FaultyTiling own{}, *tiling = &own; context->GetRawTilingData()->Append(own);"
    edit(host, "FaultyTiling* tiling = context->GetTilingData<FaultyTiling>();", copied)
    swapped = "struct FaultyTiling { uint32_t words[2], columns, rows; };"
    edit(kernel, "using namespace", f"{swapped} using namespace")
    edit(kernel, "Duplicate(", "GET_TILING_DATA_WITH_STRUCT(FaultyTiling, t, tiling); Duplicate(")
    found = error(lambda: last_element(tmp_path))
    assert (found.rule, "its member 'rows'" in found.message) == ("struct-mismatch", True)


def test_an_input_that_follows_itself(tmp_path):
    project = affine_project(tmp_path)
    edit(project / "op_host/affine.cpp", 'Input("x")', 'Input("x").Follow("x")')
    with pytest.raises(ValueError, match="the input 'x' follows itself"):
        hcclsim.load_operator(project)


def test_a_cache_that_is_deleted_under_a_loaded_operator(tmp_path, monkeypatch):
    monkeypatch.setenv("HCCLSIM_CACHE", str(cache := tmp_path / "cache"))
    op = hcclsim.load_operator(affine_project(tmp_path / "project"))
    shutil.rmtree(cache)
    with pytest.raises(ValueError, match="deleted from the cache since it was loaded; load it"):
        op(X)
