"""The kernel's Matmul API."""

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.call import Call
from hcclsim._device.cross_core import CrossCoreFlags
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.matmul import checks
from hcclsim._device.matmul.cube import Cube, Operand, Pipes
from hcclsim._device.matmul.kfc import CubeClient, CubeServers
from hcclsim._device.matmul.types import Extent, MatmulConfig, MatmulType, OrgShape, Signature
from hcclsim._device.memory import Pointer
from hcclsim._rules import matmul as rules
from hcclsim.asc._queues import TPipe
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor, Tensor, pointer_of


class Matmul:
    """Matmul<A, B, C, Bias, CFG>: C = A x B + bias over this core's single shape.

    It never looks at the block index: the kernel moves each pointer to its own block.
    """

    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
    ) -> None:
        call = Call.begin("Matmul")
        core = call.core
        for each in (a, b, c, bias or c):
            instance(each, MatmulType, "each of Matmul's types")
        config = instance(matmul_config or MatmulConfig(), MatmulConfig, "matmul_config")
        self._signature = signature = Signature(a, b, c, bias or c, config)
        checks.check_signature(call, signature)
        self._unit: Cube | CubeClient | None = None  # None where the object's calls do nothing
        self._pending: Call | None = None  # a setter of the pass that has not begun yet
        if not core.device.shape.aics:
            call.require_core(CoreKind.AIC)
        elif not core.device.cube_only and core.kind is CoreKind.AIV:
            self._unit = CubeClient(signature, core)
        elif core.device.cube_only and core.kind is CoreKind.AIC:
            pipes = (
                core.pipes[pipe] for pipe in (PipeID.PIPE_MTE2, PipeID.PIPE_M, PipeID.PIPE_FIX)
            )
            self._unit = Cube(signature, Pipes(*pipes))

    def init(self, tiling: TCubeTiling, pipe: TPipe | None = None) -> None:
        """Init: take the org and single shapes from `tiling`."""
        self._init(Call.begin("Init"), tiling)

    def _init(self, call: Call, tiling: TCubeTiling) -> None:
        instance(tiling, TCubeTiling, "a Matmul's tiling")
        if self._unit:
            self._unit.init(call, tiling)

    def set_org_shape(
        self,
        org_m: int,
        org_n: int,
        org_ka: int,
        org_kb: int | None = None,
        org_kc: int | None = None,
    ) -> None:
        """SetOrgShape: the strides. `org_kc` is C's row stride, which defaults to N."""
        call = Call.begin("SetOrgShape")
        given = org_m, org_n, org_ka, org_ka if org_kb is None else org_kb, org_kc or 0
        org = OrgShape(*(integer(each, "each of SetOrgShape's sizes") for each in given))
        is_harmless = isinstance(self._unit, Cube) or call.core.chip._is_950
        if self._pending and is_harmless:
            call.report(
                rules.MATMUL_SETTING_LOST,
                f"SetOrgShape follows {self._pending.name}, which a mixed kernel on the A2 or A3 "
                "would then lose",
                hint="call set_org_shape first",
                also=[(self._pending.source, "")],
                severity="warning",
            )
        if self._unit:
            self._unit.set_org_shape(call, org)

    def set_single_shape(self, single_m: int, single_n: int, single_k: int) -> None:
        """SetSingleShape: the extent that this core computes. -1 keeps a value."""
        self._set_extent(Call.begin("SetSingleShape"), single_m, single_n, single_k)

    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """SetTail: the same as SetSingleShape. It lasts until changed."""
        self._set_extent(Call.begin("SetTail"), tail_m, tail_n, tail_k)

    def _set_extent(self, call: Call, *sizes: int) -> None:
        extent = Extent(*(integer(each, f"each of {call.name}'s sizes") for each in sizes))
        if any(size <= 0 and size != -1 for size in extent):
            call.report(
                rules.BAD_MATMUL_SHAPE,
                f"{call.name} is given {tuple(extent)}; each size must be positive, or -1",
                hint="a core with no block to compute must skip the Matmul",
            )
        if self._unit:
            self._pending = call
            self._unit.set_tail(call, extent)

    def set_tensor_a(self, tensor: Tensor, transpose: bool = False) -> None:
        """SetTensorA: this core's first element of A. It starts a new pass."""
        self._set_operand(Call.begin("SetTensorA"), "A", self._signature.a, tensor, transpose)

    def set_tensor_b(self, tensor: Tensor, transpose: bool = False) -> None:
        """SetTensorB: this core's first element of B. It starts a new pass."""
        self._set_operand(Call.begin("SetTensorB"), "B", self._signature.b, tensor, transpose)

    def set_bias(self, tensor: Tensor) -> None:
        """SetBias: a row that is added to every row of C."""
        call = Call.begin("SetBias")
        if self._unit and self._unit.tiling and not self._unit.tiling.is_bias:
            call.report(
                rules.MATMUL_TYPE_MISMATCH,
                "SetBias is called, but the tiling's isBias is 0",
                hint="call enable_bias(True) on the host before get_tiling",
            )
        self._set_operand(call, "bias", self._signature.bias, tensor, False)

    def disable_bias(self) -> None:
        """DisableBias."""
        call = Call.begin("DisableBias")
        if self._unit:
            self._unit.set_operand(call, "bias", None)

    def _set_operand(
        self, call: Call, name: str, kind: MatmulType, tensor: Tensor, transpose: bool
    ) -> None:
        pointer = _typed_pointer(call, tensor, kind)
        if transpose and not kind.is_trans:
            call.report(
                rules.MATMUL_TYPE_MISMATCH,
                f"{call.name} transposes {name}, but its MatmulType does not permit that",
                hint="give the MatmulType is_trans=True",
            )
        if self._unit:
            self._pending = call
            self._unit.set_operand(call, name, Operand(pointer, bool(transpose)))

    def iterate(self) -> bool:
        """Iterate: compute the next tile. False when none is left: `while mm.iterate():`."""
        call, self._pending = Call.begin("Iterate"), None
        return bool(self._unit and self._unit.iterate(call))

    def get_tensor_c(self, tensor: Tensor, *, en_sequential_write: bool = False) -> None:
        """GetTensorC: write the current tile at its place in C, or packed at `tensor`."""
        call = Call.begin("GetTensorC")
        dst = _typed_pointer(call, tensor, self._signature.c)
        if self._unit:
            self._unit.get_tensor_c(call, dst, bool(en_sequential_write))

    def iterate_all(self, tensor: Tensor) -> None:
        """IterateAll: compute and write every tile. `tensor` is this core's first element of C."""
        call, self._pending = Call.begin("IterateAll"), None
        dst = _typed_pointer(call, tensor, self._signature.c)
        if self._unit:
            self._unit.iterate_all(call, dst)

    def end(self) -> None:
        """End: free the cube's buffers. Shapes and pointers stay."""
        call, self._pending = Call.begin("End"), None
        if self._unit:
            self._unit.end(call)


def _typed_pointer(call: Call, tensor: Tensor, kind: MatmulType) -> Pointer:
    pointer = pointer_of(tensor, f"{call.name}'s tensor", GlobalTensor)
    if pointer.dtype is not kind.dtype:
        raise UsageError(
            f"{call.name} is given {pointer.dtype}, but its MatmulType has {kind.dtype}"
        )
    return pointer


def register_matmul(
    pipe: TPipe, workspace: GlobalAddress | None, matmul: Matmul, tiling: TCubeTiling | None = None
) -> None:
    """REGIST_MATMUL_OBJ. In a mixed kernel, cube cores stay here and serve their vector cores."""
    call = Call.begin("REGIST_MATMUL_OBJ")
    instance(pipe, TPipe, "register_matmul's pipe")
    instance(matmul, Matmul, "register_matmul's matmul")
    device = call.core.device
    if not device.cube_only:
        device.unit(CrossCoreFlags).reserve(call, range(2))
        if call.core.kind is CoreKind.AIC:
            device.unit(CubeServers).serve(call)
    if tiling is not None:
        matmul._init(call, tiling)
