"""What stands in for each of the hundreds of headers over which the vendor spreads its API."""

import re
from collections.abc import Mapping
from typing import NamedTuple

# kernel_operator.h has all that these have, with an assert that does not abort the process.
_KERNEL_HEADERS = """lib/matmul_intf.h lib/matmul/matmul.h lib/hccl/hccl.h c_api/asc_simd.h
    kernel_tiling/kernel_tiling.h ascendc/host_api/tiling/template_argument.h
    cassert assert.h"""
_HOST_NAMES = '#include "hcclsim/host_names.h"\n'
_KERNEL_FAMILIES = {
    r"(register|graph|exe_graph|platform|tiling)/.*": _HOST_NAMES,
    # A source may bind its launcher for PyTorch. The macro becomes a host function, which is left
    # out.
    r"(pybind11|torch|torch_npu|ATen|c10)/.*": (
        "#define PYBIND11_MODULE(name, module) void name##_bindings()\n"
    ),
    r"(c_api|basic_api|adv_api|lib|utils/(debug|std)|acl)/.*"
    r"|kernel_((operator|basic|cube|vec)\w*|tensor|tpipe|type|utils|common|log)\.h": "",
}
_HOST_HEADERS = """register/op_def_registry.h register/op_impl_registry.h tiling/tiling_api.h
    register/tilingdata_base.h tiling/platform/platform_ascendc.h tiling/hccl/hccl_tiling.h
    kernel_tiling/kernel_tiling.h graph/types.h graph/utils/type_utils.h securec.h hccl/hccl.h
    platform/platform_infos_def.h ascendc/host_api/tiling/template_argument.h"""
_HOST_API = '#include "hcclsim/host/host.h"\n'
_HOST_FAMILIES = {
    r"(toolchain/)?(slog|dlog_pub)\.h|base/\w+\.h": '#include "hcclsim/host/log_library.h"\n',
    r"(\w+/)*(ops?_log|ops_error|error_log|ops_err)\.h|log/log\.h": (
        '#include "hcclsim/host/log_macros.h"\n'
    ),
    r"(register|graph|exe_graph|tiling|platform|experiment|external|lib|adv_api|hccl|ascendc"
    r"|utils/tiling)/.*": _HOST_API,
}


class VendorHeaders(NamedTuple):
    usual: Mapping[str, str]  # the text of each header that is always there
    families: Mapping[str, str]  # the text for a missing header, by a pattern for its name

    def stand_in(self, name: str) -> str | None:
        """None if the header is not the vendor's."""
        texts = (text for pattern, text in self.families.items() if re.fullmatch(pattern, name))
        return next(texts, None)


def for_kernels(own: Mapping[str, str]) -> VendorHeaders:
    usual = dict.fromkeys(_KERNEL_HEADERS.split(), "")
    usual |= dict.fromkeys(["register/tilingdata_base.h", "tiling/tiling_api.h"], _HOST_NAMES)
    usual["acl/acl.h"] = "using aclrtStream = void*; using aclError = int;"  # for prototypes
    return VendorHeaders({**own, **usual}, _KERNEL_FAMILIES)


def for_host_code(own: Mapping[str, str]) -> VendorHeaders:
    return VendorHeaders({**own, **dict.fromkeys(_HOST_HEADERS.split(), _HOST_API)}, _HOST_FAMILIES)
