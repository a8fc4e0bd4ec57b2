"""The script that `--gdb` gives to gdb."""

import importlib.util
import json
import os
import sys
from pathlib import Path


def _main() -> None:
    # Adding the package's folder to the path would also expose our Python's other packages.
    spec = importlib.util.spec_from_file_location(
        "hcclsim", Path(__file__).parents[2] / "__init__.py"
    )
    assert spec
    assert spec.loader
    sys.modules["hcclsim"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    from hcclsim._cpp.gdb import session

    session.start(json.loads(Path(os.environ.pop("HCCLSIM_GDB")).read_text()))


if __name__ == "__main__":
    _main()
