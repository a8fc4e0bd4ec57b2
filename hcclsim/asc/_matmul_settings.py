"""A Matmul object's types, and the calls that prepare a pass."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, instance, integer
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
from hcclsim.asc._queues import TPipe
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor, Tensor, address_of, pointer_of


class MatmulSettings:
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
        self._unit: Cube | CubeClient | None = None  # None where the object's calls do nothing
        self._pending: Call | None = None  # a setter of the pass that has not begun yet
        self._batch_counts = 0, 0
        self._sub_block = 0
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

    def _begin(self, name: str) -> Call:
        call = Call.begin(name)
        if call.core is not self._core:
            raise UsageError(f"{name} is called on another core's Matmul; make one in the kernel")
        return call

    def _pointer(self, call: Call, tensor: Tensor, dtype: DataType, *spaces: Space) -> Pointer:
        """Check a tensor argument, which may be in GM or in one of `spaces`."""
        pointer = pointer_of(tensor, f"{call.name}'s tensor")
        if pointer.dtype is not dtype:
            raise UsageError(f"{call.name} is given {pointer.dtype}, but needs {dtype}")
        if pointer.space not in (Space.GM, *spaces):
            raise UsageError(f"{call.name} cannot take a tensor in {pointer.space.name}")
        return pointer

    def init(self, tiling: TCubeTiling, pipe: TPipe | None = None) -> None:
        """Init: take the org and single shapes from `tiling`."""
        self._init(self._begin("Init"), tiling)

    def _init(self, call: Call, tiling: TCubeTiling) -> None:
        instance(tiling, TCubeTiling, "a Matmul's tiling")
        self._pending = None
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
        call = self._begin("SetOrgShape")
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
        self._set_extent(self._begin("SetSingleShape"), single_m, single_n, single_k)

    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """SetTail: the same as SetSingleShape. It lasts until changed."""
        self._set_extent(self._begin("SetTail"), tail_m, tail_n, tail_k)

    def _set_extent(self, call: Call, *sizes: int) -> None:
        extent = Extent(*(integer(each, f"each of {call.name}'s sizes") for each in sizes))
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

    def set_tensor_a(self, tensor: Tensor | float, transpose: bool = False) -> None:
        """SetTensorA: this core's first element of A, or a number that fills one row of it."""
        call, dtype = self._begin("SetTensorA"), self._types.a.dtype
        if not isinstance(tensor, int | float | np.generic):
            self._set_tensor(call, "A", tensor, transpose)
        elif dtype in (dtypes.float16, dtypes.float32):
            self._set(call, "A", Operand(dtypes.scalar(tensor, dtype, "a scalar A")))
        else:
            call.report(UNSUPPORTED, f"a scalar A must be float16 or float32, not {dtype}")

    def set_tensor_b(self, tensor: Tensor, transpose: bool = False) -> None:
        """SetTensorB: this core's first element of B. Like SetTensorA, it starts a new pass."""
        call = self._begin("SetTensorB")
        if isinstance(tensor, int | float | np.generic):
            call.report(UNSUPPORTED, "SetTensorB cannot take a scalar; only A can be one")
        self._set_tensor(call, "B", tensor, transpose)

    def set_bias(self, tensor: Tensor) -> None:
        """SetBias: a row that is added to every row of C."""
        call, cube = self._begin("SetBias"), self._cube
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

    def disable_bias(self) -> None:
        """DisableBias: later passes add no bias."""
        call = self._begin("DisableBias")
        if self._unit:
            self._unit.set_operand(call, "bias", None)

    def clear_bias(self) -> None:
        """ClearBias: the older name of DisableBias."""
        self.disable_bias()

    def _set_tensor(self, call: Call, name: str, tensor: Tensor, transpose: bool) -> None:
        pointer = self._pointer(call, tensor, self._types.of(name).dtype, Space.UB, Space.L1)
        if pointer.space is Space.UB and isinstance(self._unit, Cube):
            call.report(
                UNSUPPORTED,
                f"{call.name} is given a tensor in UB on a cube core, which cannot read UB",
                hint="have a vector core copy it to GM or TSCM, or call Matmul from the vector "
                "cores of a mixed kernel",
            )
        operand = Operand(pointer, bool(transpose))
        if cube := self._cube:
            checks.check_operand(call, name, operand, self._types, cube.host_settings)
        self._set(call, name, operand)

    def _set(self, call: Call, name: str, operand: Operand) -> None:
        if self._unit:
            self._pending = call
            self._unit.set_operand(call, name, operand)

    def set_quant_scalar(self, quant_scalar: int) -> None:
        """SetQuantScalar: one quant word for all of C. Its low half holds a float32's bits."""
        word = integer(quant_scalar, "SetQuantScalar's word, a bit pattern,", 0, 2**64 - 1)
        self._set_quant(self._begin("SetQuantScalar"), Operand(np.array([word], np.uint64)))

    def set_quant_vector(self, quant_vector: Tensor) -> None:
        """SetQuantVector: a uint64 quant word for each column of this core's block."""
        call = self._begin("SetQuantVector")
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

    def set_hf32(self, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        """SetHF32: round float32 inputs to 10 mantissa bits; ties to even (0) or away (1)."""
        call = self._begin("SetHF32")
        if integer(trans_mode, "SetHF32's mode") not in (0, 1):
            checks.refuse(call, f"mode {trans_mode}", "use 0 for ties to even, or 1 for ties away")
        if self._unit:
            self._unit.set_hf32(call, trans_mode if enable_hf32 else None)

    def set_batch_num(self, batch_a: int, batch_b: int) -> None:
        """SetBatchNum: the counts for an IterateBatch that gives none."""
        self._begin("SetBatchNum")
        self._batch_counts = integer(batch_a, "batch_a", 1), integer(batch_b, "batch_b", 1)

    def set_sub_block_idx(self, sub_block_idx: int) -> None:
        """SetSubBlockIdx: whose UB receives C when a cube core calls Matmul itself."""
        last = max(self._begin("SetSubBlockIdx").core.kernel_run.shape.aivs - 1, 0)
        self._sub_block = integer(sub_block_idx, "SetSubBlockIdx's index", 0, last)

    def set_workspace(self, addr: GlobalTensor | GlobalAddress, size: int | None = None) -> None:
        """SetWorkspace: this core's own GM for the tiles of Iterate<false>, each a full one."""
        self._begin("SetWorkspace")
        pointer = address_of(addr, "SetWorkspace's buffer")
        if isinstance(self._unit, CubeClient):
            self._unit.workspace = pointer.cast(self._types.c.dtype) if pointer else None
