"""A Matmul object's types, and the calls that prepare a pass."""

from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.buffers.tpipe import TPipe
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, Tensor, address_of, pointer_of
from hcclsim._device.library.matmul import checks, support
from hcclsim._device.library.matmul.addressing import Operand
from hcclsim._device.library.matmul.cube import Cube
from hcclsim._device.library.matmul.kfc import CubeClient
from hcclsim._device.library.matmul.timing import Pipes
from hcclsim._device.library.matmul.types import (
    Extent,
    MatmulConfig,
    MatmulType,
    OrgShape,
    Signature,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import matmul as rules
from hcclsim._rules.job import UNSUPPORTED


def _own_matmul(call: Call, name: str, matmul: Any) -> Any:
    if call.core is not matmul._core:
        raise UsageError(f"{call.name} is called on another core's Matmul; make one in the kernel")
    return matmul


OWN_MATMUL = Kind((object,), "Matmul", check=_own_matmul)


class MatmulSettings:
    """The base of Matmul. A pass is one walk over the tiles of C, by Iterate or IterateAll.

    The work is done by `_unit`. That is a `Cube` where a cube core calls Matmul itself, and a
    `CubeClient` on the vector cores of a mixed kernel, which send their calls to the cube core.
    """

    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
        matmul_policy: int = 0,
    ) -> None:
        call = Call.begin("Matmul")
        self._core = core = call.core
        for each in (a, b, c, bias or c):
            instance(each, MatmulType, "each of Matmul's types")
        config = instance(matmul_config or MatmulConfig(), MatmulConfig, "matmul_config")
        self._types = types = Signature(a, b, c, bias or c, config)
        if matmul_policy:
            call.report(UNSUPPORTED, "hcclsim models only Matmul's default policy")
        support.check_types(call, types)
        if config.is_partial_output and not config.do_multi_data_load:
            hint = "use get_mdl_config(is_partial_output=True)"
            checks.refuse(call, "partial output without MDL", hint)
        if config.do_ib_share_norm and core.kernel_run.cube_only:
            hint = "call Matmul from the vector cores of a mixed kernel, or use CFG_NORM"
            checks.refuse(call, "the IBShare template on a cube core", hint)
        self._unit: Cube | CubeClient | None = None  # None where the object's calls do nothing.
        self._pending: Call | None = None  # The last setter, until its pass begins.
        self._batch_counts = 0, 0
        self._sub_block = core.sub_block
        if not core.kernel_run.shape.aics:
            call.require_core(CoreKind.AIC)
        elif not core.kernel_run.cube_only and core.kind is CoreKind.AIV:
            self._unit = CubeClient(types, core)
        elif core.kernel_run.cube_only and core.kind is CoreKind.AIC:
            pipes = core.pipes
            load = {Space.GM: pipes[PipeID.PIPE_MTE2], Space.L1: pipes[PipeID.PIPE_MTE1]}
            store = dict.fromkeys((Space.GM, Space.UB), pipes[PipeID.PIPE_FIX])
            self._unit = Cube(types, Pipes(load, pipes[PipeID.PIPE_M], store))

    @property
    def _cube(self) -> Cube | None:
        return self._unit.cube if isinstance(self._unit, CubeClient) else self._unit

    def _client(self, call: Call) -> CubeClient | None:
        """For the calls that only a mixed kernel has. On its cube cores they do nothing."""
        if isinstance(self._unit, Cube):
            hint = "call it from the vector cores of a mixed kernel"
            call.report(UNSUPPORTED, f"a cube core cannot call {call.name} itself", hint)
        return self._unit if isinstance(self._unit, CubeClient) else None

    def _pointer(self, call: Call, tensor: Tensor, dtype: DataType, *spaces: Space) -> Pointer:
        """Check a tensor argument, which may be in GM or in one of `spaces`."""
        pointer = pointer_of(tensor, f"{call.name}'s tensor")
        if pointer.dtype is not dtype:
            raise UsageError(f"{call.name} is given {pointer.dtype}, but needs {dtype}")
        if pointer.space not in (Space.GM, *spaces):
            raise UsageError(f"{call.name} cannot take a tensor in {pointer.space.name}")
        return pointer

    @method("Matmul::Init", owner=OWN_MATMUL)
    def init(self, call: Call, tiling: TCubeTiling, pipe: TPipe | None = None) -> None:
        """Take the org and single shapes from `tiling`."""
        self._init(call, tiling)

    def _init(self, call: Call, tiling: TCubeTiling) -> None:
        instance(tiling, TCubeTiling, "a Matmul's tiling")
        self._pending = None
        if self._unit:
            self._unit.init(call, tiling)

    @method("Matmul::SetOrgShape", owner=OWN_MATMUL)
    def set_org_shape(
        self,
        call: Call,
        org_m: int,
        org_n: int,
        org_ka: int,
        org_kb: int | None = None,
        org_kc: int | None = None,
    ) -> None:
        """The whole matrices' sizes, which give the strides. C's is `org_kc`, or else N."""
        given = org_m, org_n, org_ka, org_ka if org_kb is None else org_kb, org_kc or 0
        org = OrgShape(*given)
        is_harmless = isinstance(self._unit, Cube) or call.core.chip._has.staged_matmul_calls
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

    @method("Matmul::SetSingleShape", owner=OWN_MATMUL)
    def set_single_shape(self, call: Call, single_m: int, single_n: int, single_k: int) -> None:
        """The extent that this core computes. -1 keeps a value."""
        self._set_extent(call, single_m, single_n, single_k)

    @method("Matmul::SetTail", owner=OWN_MATMUL)
    def set_tail(self, call: Call, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """The same as SetSingleShape. It lasts until changed."""
        self._set_extent(call, tail_m, tail_n, tail_k)

    def _set_extent(self, call: Call, *sizes: int) -> None:
        extent = Extent(*sizes)
        if not self._unit:
            return
        if any(size <= 0 and size != -1 for size in extent):
            call.report(
                rules.BAD_MATMUL_SHAPE,
                f"{call.name} is given {tuple(extent)}; each size must be positive, or -1",
                hint="a core with no block to compute must skip the Matmul",
            )
        self._pending = call
        self._unit.set_tail(call, extent)

    @method("Matmul::SetTensorA", owner=OWN_MATMUL)
    def set_tensor_a(self, call: Call, tensor: Tensor | float, transpose: bool = False) -> None:
        """This core's first element of A, or a number that fills one row of it."""
        dtype = self._types.a.dtype
        if not isinstance(tensor, int | float | np.generic):
            self._set_tensor(call, "A", tensor, transpose)
        elif dtype in (dtypes.float16, dtypes.float32):
            self._set(call, "A", Operand(dtypes.scalar(tensor, dtype, "a scalar A")))
        else:
            call.report(UNSUPPORTED, f"a scalar A must be float16 or float32, not {dtype}")

    @method("Matmul::SetTensorB", owner=OWN_MATMUL)
    def set_tensor_b(self, call: Call, tensor: Tensor, transpose: bool = False) -> None:
        """This core's first element of B. Like SetTensorA, it starts a new pass."""
        if isinstance(tensor, int | float | np.generic):
            call.report(UNSUPPORTED, "SetTensorB cannot take a scalar; only A can be one")
        self._set_tensor(call, "B", tensor, transpose)

    @method("Matmul::SetBias", owner=OWN_MATMUL)
    def set_bias(self, call: Call, tensor: Tensor) -> None:
        """A row that is added to every row of C."""
        cube = self._cube
        support.check_bias(call, self._types)
        if cube and cube.is_initialised and not cube.tiling.is_bias:
            call.report(
                rules.MATMUL_TYPE_MISMATCH,
                "SetBias is called, but the tiling's isBias is 0",
                hint="call enable_bias(True) on the host before get_tiling",
            )
        if self._types.config.is_partial_output:
            checks.refuse(call, "partial output", "add the bias when summing the slices")
        self._set_tensor(call, "bias", tensor, False)

    @method("Matmul::DisableBias", owner=OWN_MATMUL)
    def disable_bias(self, call: Call) -> None:
        """Later passes add no bias."""
        if self._unit:
            self._unit.set_operand(call, "bias", None)

    @method("Matmul::ClearBias", owner=OWN_MATMUL)
    def clear_bias(self, call: Call) -> None:
        """The older name of DisableBias."""
        if self._unit:
            self._unit.set_operand(call, "bias", None)

    def _set_tensor(self, call: Call, name: str, tensor: Tensor, transpose: bool) -> None:
        pointer = self._pointer(call, tensor, self._types.of(name).dtype, Space.UB, Space.L1)
        if pointer.space is Space.UB and isinstance(self._unit, Cube):
            call.report(
                UNSUPPORTED,
                f"{call.name} is given a tensor in UB on a cube core, which cannot read UB",
                hint="have a vector core copy it to GM or TSCM, or call Matmul from the vector "
                "cores of a mixed kernel",
            )
        operand = Operand(pointer, transpose)
        if cube := self._cube:
            checks.check_operand(call, name, operand, self._types, cube.host_settings)
        self._set(call, name, operand)

    def _set(self, call: Call, name: str, operand: Operand) -> None:
        if self._unit:
            self._pending = call
            self._unit.set_operand(call, name, operand)

    @method("Matmul::SetQuantScalar", owner=OWN_MATMUL)
    def set_quant_scalar(self, call: Call, quant_scalar: int) -> None:
        """One quant word for all of C. Its low half holds a float32's bits."""
        word = integer(quant_scalar, "SetQuantScalar's word, a bit pattern,", 0, 2**64 - 1)
        self._set_quant(call, Operand(np.array([word], np.uint64)))

    @method("Matmul::SetQuantVector", owner=OWN_MATMUL)
    def set_quant_vector(self, call: Call, quant_vector: Tensor) -> None:
        """A uint64 quant word for each column of this core's block."""
        self._set_quant(call, Operand(self._pointer(call, quant_vector, dtypes.uint64, Space.L1)))

    def _set_quant(self, call: Call, operand: Operand) -> None:
        per_column, cube = isinstance(operand.source, Pointer), self._cube
        if cube and {each.quant_per_column for each in cube.host_settings} == {not per_column}:
            wanted = "TENSOR" if per_column else "SCALAR"
            call.report(
                rules.HOST_KERNEL_MISMATCH,
                f"{call.name} is called, but the host's DequantType is not {wanted}",
                hint=f"call set_dequant_type(host.DequantType.{wanted}) before get_tiling",
                # L1 has no room for the quant words.
                severity="error" if per_column else "warning",
            )
        self._set(call, "quant", operand)

    @method("Matmul::SetHF32", owner=OWN_MATMUL)
    def set_hf32(self, call: Call, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        """Round float32 inputs to 10 mantissa bits; ties to even (0) or away (1)."""
        if trans_mode not in (0, 1):
            checks.refuse(call, f"mode {trans_mode}", "use 0 for ties to even, or 1 for ties away")
        if self._unit:
            self._unit.set_hf32(call, trans_mode if enable_hf32 else None)

    @method("Matmul::SetBatchNum", owner=OWN_MATMUL)
    def set_batch_num(self, call: Call, batch_a: int, batch_b: int) -> None:
        """The counts for an IterateBatch that gives none."""
        self._batch_counts = integer(batch_a, "batch_a", 1), integer(batch_b, "batch_b", 1)

    @method("Matmul::SetSubBlockIdx", owner=OWN_MATMUL)
    def set_sub_block_idx(self, call: Call, sub_block_idx: int) -> None:
        """Whose UB receives C when a cube core calls Matmul itself."""
        last = max(call.core.kernel_run.shape.aivs - 1, 0)
        self._sub_block = integer(sub_block_idx, "SetSubBlockIdx's index", 0, last)

    @method("Matmul::GetSubBlockIdx", owner=OWN_MATMUL)
    def get_sub_block_idx(self, call: Call) -> int:
        """This vector core's place in its block, or what SetSubBlockIdx was given."""
        return self._sub_block

    @method("Matmul::SetWorkspace", owner=OWN_MATMUL)
    def set_workspace(
        self, call: Call, addr: GlobalTensor | GlobalAddress, size: int | None = None
    ) -> None:
        """This core's own GM for Iterate<false>'s tiles, each a full one, or for IterateNBatch."""
        pointer = address_of(addr, "SetWorkspace's buffer")
        if isinstance(self._unit, CubeClient):
            self._unit.workspace = pointer.cast(self._types.c.dtype) if pointer else None
