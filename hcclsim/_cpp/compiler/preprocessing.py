"""Runs the preprocessor, with our headers standing in for the vendor's."""

import re
from functools import partial

from hcclsim._cpp.compiler import cache
from hcclsim._cpp.compiler.preprocessed import Preprocessed
from hcclsim._cpp.compiler.toolchain import LANGUAGE, CompileError, Compiler
from hcclsim._cpp.compiler.vendor_headers import VendorHeaders
from hcclsim._cpp.generate.declarations import INCLUDE

_MISSING_HEADER = re.compile(r"error: '?([\w/]+\.h)'?(?:: No such file| file not found)")


def preprocess(
    compiler: Compiler, vendor: VendorHeaders, *flag_lists: list[str]
) -> list[Preprocessed]:
    headers = dict(vendor.usual)
    lenient_flags: list[str] = []
    while True:
        generated = cache.entry(cache.digest(headers), partial(cache.write_files, texts=headers))
        # Ours come first, so that an installed toolkit in include_dirs does no harm.
        common = ["-E", *LANGUAGE, *lenient_flags, f"-I{INCLUDE}", f"-I{generated}"]
        try:
            return list(map(Preprocessed, compiler.run(*([*common, *f] for f in flag_lists))))
        except CompileError as error:
            missing = _MISSING_HEADER.search(str(error))
            text = vendor.stand_in(missing[1]) if missing and missing[1] not in headers else None
            if missing and text is not None:
                headers[missing[1]] = text
            elif "error: extended character" in str(error) and not lenient_flags:
                # With this flag, g++ accepts non-ASCII spaces.
                lenient_flags = ["-fno-extended-identifiers"]
            else:
                raise
