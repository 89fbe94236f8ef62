"""SIMD for kernels: vectors of sixteen float32 lanes, through LLVM.

LLVM vectorises only long, plain loops by itself; the voxel kernels have short ones that carry
values between rows. Each function's body is its meaning in NumPy, and its decorator names the LLVM
code that a kernel runs in its place. Vectors take `+ - * /`, also with scalars. Indices count
through a C-ordered array as if it were flat, and **nothing checks them**.

This uses numba's low-level extension API: `numba.extending`, `numba.types` and `cgutils`.
"""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from acron.core.jit.kernels import Function, formula

WIDTH = 16
SimdVector = NDArray[Any]
Operand = SimdVector | float

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = _VectorType("simd_vector")


class _Call:
    """One call being compiled: its arguments, and helpers that emit LLVM code."""

    def __init__(self, context: Any, builder: Any, call_signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values = call_signature.args, values

    def scalar(self, position: int, kind: Any = types.intp) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], kind)

    def vector(self, position: int) -> Any:
        if self.types[position] == _VECTOR:
            return self.values[position]
        return self.broadcast(self.scalar(position, types.float32))

    def broadcast(self, value: Any) -> Any:
        vector = ir.VectorType(value.type, WIDTH)(None)
        first = self.builder.insert_element(vector, value, ir.IntType(32)(0))
        return self.shuffle(first, first, [0] * WIDTH)

    def shuffle(self, low: Any, high: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(low, high, _INTS(order))

    def less(self, left: Any, right: Any) -> Any:
        return self.builder.fcmp_ordered("<", left, right)

    def minimum(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.less(left, right), left, right)

    def element(self, index: Any, position: int = 0) -> Any:
        """Return a pointer into the array that is argument number `position`."""
        unpack = cgutils.create_struct_proxy(self.types[position])
        array = unpack(self.context, self.builder, value=self.values[position])
        return self.builder.gep(array.data, [index])

    def vector_type(self) -> Any:
        return {types.float32: _FLOATS, types.uint8: _BYTES}[self.types[0].dtype]

    def vector_pointer(self, index: Any, position: int = 0) -> Any:
        return self.builder.bitcast(self.element(index, position), self.vector_type().as_pointer())

    def from_stored(self, vector: Any) -> Any:
        return vector if vector.type == _FLOATS else self.builder.uitofp(vector, _FLOATS)

    def to_stored(self, floats: Any) -> Any:
        if self.vector_type() == _FLOATS:
            return floats
        return self.builder.trunc(self.builder.fptosi(floats, _INTS), self.vector_type())

    def whole_numbers(self, position: int) -> Any:
        return self.builder.fptosi(self.vector(position), _INTS)

    def gather(self, indices: Any, offset: Any) -> Any:
        builder, result, base = self.builder, _FLOATS(None), self.element(offset)
        for lane in map(ir.IntType(32), range(WIDTH)):
            value = builder.load(builder.gep(base, [builder.extract_element(indices, lane)]))
            result = builder.insert_element(result, value, lane)
        return result

    def run(self, whole: Callable[[Any, list[int]], None], one: Callable[[Any, Any], None]) -> None:
        """Visit (array, index, step, count): as one vector if it is full, else one by one."""
        builder = self.builder
        index, step, count = self.scalar(1), self.scalar(2), self.scalar(3)
        is_full = builder.icmp_signed(">=", count, count.type(WIDTH))
        with builder.if_else(is_full, likely=True) as (full, ragged):
            with full, builder.if_else(builder.icmp_signed(">", step, step.type(0))) as (up, down):
                with up:
                    whole(self.vector_pointer(index), list(range(WIDTH)))
                with down:
                    lowest = builder.sub(index, index.type(WIDTH - 1))
                    whole(self.vector_pointer(lowest), list(reversed(range(WIDTH))))
            with ragged, cgutils.for_range(builder, count) as loop:
                one(self.element(builder.add(index, builder.mul(step, loop.index))), loop.index)


def _compiled(
    result: Any, emit: Callable[[_Call], Any], *, constant: int | None = None
) -> Callable[[Function], Function]:
    """Return a decorator that gives a function a result type, and LLVM code to run in kernels.

    Argument number `constant`, if given, must be a literal integer.
    """

    def register(function: Function) -> Function:
        @functools.wraps(function)  # numba binds a call's arguments by this signature
        def result_type(*arguments: Any) -> Any:
            if constant is None or isinstance(arguments[constant], types.IntegerLiteral):
                return result
            return None

        type_callable(function)(lambda _context: result_type)
        any_types = [types.Any] * len(inspect.signature(function).parameters)
        lower_builtin(function, *any_types)(lambda *call: emit(_Call(*call)))
        return function

    return register


def _define_operator(function: Callable[[Any, Any], Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _VECTOR if _VECTOR in (left, right) else None

    def emit(call: _Call) -> Any:
        # "contract" fuses a multiply with an add, and allows nothing else.
        return getattr(call.builder, instruction)(
            call.vector(0), call.vector(1), flags=["contract"]
        )

    type_callable(function)(lambda _context: result_type)
    for operands in ((_VECTOR, _VECTOR), (_VECTOR, types.Number), (types.Number, _VECTOR)):
        lower_builtin(function, *operands)(lambda *call: emit(_Call(*call)))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@formula
def padded(count: int) -> int:
    """Round a count up to whole vectors."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


@formula
def aligned_zeros(count: int) -> NDArray[np.float32]:
    """Return an array of zeros in which no vector straddles two cache lines."""
    floats = np.zeros(count + WIDTH, np.float32)
    first = -(np.int64(floats.ctypes.data) // 4) % WIDTH
    return floats[first : first + count]


@_compiled(_VECTOR, lambda call: call.vector(0))
def broadcast(value: float) -> SimdVector:
    return np.full(WIDTH, value, np.float32)


@_compiled(_VECTOR, lambda call: _FLOATS([float(lane) for lane in range(WIDTH)]))
def lane_indices() -> SimdVector:
    return np.arange(WIDTH, dtype=np.float32)


@_compiled(_VECTOR, lambda call: call.builder.load(call.vector_pointer(call.scalar(1)), align=1))
def load(array: NDArray[np.float32], index: int) -> SimdVector:
    return array.reshape(-1)[index : index + WIDTH].copy()


def _emit_store(call: _Call) -> None:
    call.builder.store(call.vector(2), call.vector_pointer(call.scalar(1)), align=1)


@_compiled(types.none, _emit_store)
def store(array: NDArray[np.float32], index: int, values: Operand) -> None:
    array.reshape(-1)[index : index + WIDTH] = values


def _emit_prefetch(call: _Call) -> None:
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    hint = cgutils.get_or_insert_function(call.builder.module, kind, "llvm.prefetch.p0")
    address = call.builder.bitcast(call.element(call.scalar(1)), cgutils.voidptr_t)
    call.builder.call(hint, [address, word(0), word(3), word(1)])  # read, nearest cache, data


@_compiled(types.none, _emit_prefetch)
def prefetch(array: NDArray[Any], index: int) -> None:
    """Hint that an element will be needed soon. The index may lie outside the array."""


def _emit_load_run(call: _Call) -> Any:
    builder = call.builder
    result = cgutils.alloca_once_value(builder, call.vector_type()(None))

    def whole(pointer: Any, order: list[int]) -> None:
        vector = builder.load(pointer, align=1)
        builder.store(call.shuffle(vector, vector, order), result)

    def one(pointer: Any, lane: Any) -> None:
        rest = builder.load(result)
        builder.store(builder.insert_element(rest, builder.load(pointer), lane), result)

    call.run(whole, one)
    return call.from_stored(builder.load(result))


@_compiled(_VECTOR, _emit_load_run)
def load_run(
    array: NDArray[np.float32 | np.uint8], index: int, step: int, count: int
) -> SimdVector:
    """Load at most `count` values from `index` on, by a `step` of 1 or -1. Other lanes are 0."""
    values = np.zeros(WIDTH, np.float32)
    values[:count] = array.reshape(-1)[index::step][: min(count, WIDTH)]
    return values


def _emit_store_run(call: _Call) -> None:
    builder, vector = call.builder, call.to_stored(call.vector(4))
    call.run(
        lambda pointer, order: builder.store(call.shuffle(vector, vector, order), pointer, align=1),
        lambda pointer, lane: builder.store(builder.extract_element(vector, lane), pointer),
    )


@_compiled(types.none, _emit_store_run)
def store_run(
    array: NDArray[np.float32 | np.uint8], index: int, step: int, count: int, values: SimdVector
) -> None:
    """Store values as `load_run` loads them. Bytes are rounded down, and must lie in range."""
    array.reshape(-1)[index::step][: min(count, WIDTH)] = values[:count]


@_compiled(_VECTOR, lambda call: call.gather(call.whole_numbers(1), ir.IntType(64)(0)))
def look_up(table: NDArray[np.float32], indices: SimdVector) -> SimdVector:
    return table[indices.astype(np.intp)]


def _emit_gather(call: _Call) -> Any:
    starts = call.builder.mul(call.whole_numbers(1), call.broadcast(call.scalar(2, types.int32)))
    return call.gather(call.builder.add(starts, call.whole_numbers(3)), call.scalar(4))


@_compiled(_VECTOR, _emit_gather)
def gather(
    array: NDArray[np.float32], rows: SimdVector, stride: int, columns: SimdVector, offset: int
) -> SimdVector:
    """Do a `look_up` by row and column, in an array with more values than a float32 can count."""
    return np.asarray(array.take(rows.astype(int) * stride + columns.astype(int) + offset))


@_compiled(_VECTOR, lambda call: call.builder.sitofp(call.whole_numbers(0), _FLOATS))
def truncate(values: SimdVector) -> SimdVector:
    return values.astype(int).astype(np.float32)


@_compiled(_VECTOR, lambda call: call.minimum(call.vector(0), call.vector(1)))
def minimum(left: SimdVector, right: Operand) -> SimdVector:
    return np.minimum(left, right)


def _emit_maximum(call: _Call) -> Any:
    left, right = call.vector(0), call.vector(1)
    return call.builder.select(call.less(right, left), left, right)


@_compiled(_VECTOR, _emit_maximum)
def maximum(left: SimdVector, right: Operand) -> SimdVector:
    return np.maximum(left, right)


def _emit_sqrt(call: _Call) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    root = cgutils.get_or_insert_function(call.builder.module, kind, f"llvm.sqrt.v{WIDTH}f32")
    return call.builder.call(root, [call.vector(0)])


@_compiled(_VECTOR, _emit_sqrt)
def sqrt(values: SimdVector) -> SimdVector:
    return np.sqrt(values)


def _emit_where_less(call: _Call) -> Any:
    less = call.less(call.vector(0), call.vector(1))
    return call.builder.select(less, call.vector(2), call.vector(3))


@_compiled(_VECTOR, _emit_where_less)
def where_less(left: Operand, right: Operand, then: Operand, otherwise: Operand) -> SimdVector:
    return np.where(left < right, then, otherwise).astype(np.float32)


def _emit_mask_less(call: _Call) -> Any:
    bits = call.builder.bitcast(call.less(call.vector(0), call.vector(1)), ir.IntType(WIDTH))
    return call.builder.zext(bits, ir.IntType(64))


@_compiled(types.int64, _emit_mask_less)
def mask_less(left: Operand, right: Operand) -> int:
    """Return a bit mask whose bit `n` says whether `left < right` in lane `n`."""
    return sum(1 << int(lane) for lane in np.flatnonzero(left < right))


@_compiled(types.int64, lambda call: call.builder.cttz(call.scalar(0), ir.IntType(1)(1)))
def first_lane(bits: int) -> int:
    """Return the lowest bit that is set in a mask. There must be one."""
    return (bits & -bits).bit_length() - 1


def _emit_horizontal_min(call: _Call) -> Any:
    values = call.vector(0)
    for half in (8, 4, 2, 1):
        swapped = call.shuffle(values, values, [lane ^ half for lane in range(WIDTH)])
        values = call.minimum(values, swapped)
    return call.builder.extract_element(values, ir.IntType(32)(0))


@_compiled(types.float32, _emit_horizontal_min)
def horizontal_min(values: SimdVector) -> float:
    return float(values.min())


def _emit_shift(call: _Call) -> Any:
    first = WIDTH - call.types[2].literal_value
    return call.shuffle(call.vector(0), call.vector(1), list(range(first, first + WIDTH)))


@_compiled(_VECTOR, _emit_shift, constant=2)
def shift(before: Operand, values: SimdVector, places: int) -> SimdVector:
    """Move `values` up by a constant number of lanes, with the end of `before` moving in."""
    both = np.concatenate([np.broadcast_to(before, WIDTH), values]).astype(np.float32)
    return both[WIDTH - places : 2 * WIDTH - places]


@_compiled(_VECTOR, lambda call: call.shuffle(call.vector(0), call.vector(0), [WIDTH - 1] * WIDTH))
def broadcast_last(values: SimdVector) -> SimdVector:
    return np.full(WIDTH, values[-1], np.float32)


def _emit_transpose_tile(call: _Call) -> None:
    builder = call.builder
    index, step, count = cgutils.unpack_tuple(builder, call.values[1])
    last = builder.sub(count, count.type(1))

    def offset(row: int) -> Any:
        is_there = builder.icmp_signed("<", count.type(row), count)
        return builder.add(
            index, builder.mul(step, builder.select(is_there, count.type(row), last))
        )

    rows = [builder.load(call.vector_pointer(offset(row)), align=1) for row in range(WIDTH)]
    half = WIDTH // 2
    zipped = [lane // 2 + lane % 2 * WIDTH for lane in range(2 * WIDTH)]
    for _ in range(4):  # four perfect shuffles of 16 by 16 values swap rows with columns
        rows = [
            call.shuffle(rows[row], rows[row + half], order)
            for row in range(half)
            for order in (zipped[:WIDTH], zipped[WIDTH:])
        ]
    index, step, count = cgutils.unpack_tuple(builder, call.values[3])
    last = builder.sub(count, count.type(1))
    for row in reversed(range(WIDTH)):  # spare rows land on the last, which is written after them
        builder.store(rows[row], call.vector_pointer(offset(row), position=2), align=1)


@_compiled(types.none, _emit_transpose_tile)
def transpose_tile(
    source: NDArray[np.float32],
    source_rows: tuple[int, int, int],
    target: NDArray[np.float32],
    target_rows: tuple[int, int, int],
) -> None:
    """Copy a 16 by 16 tile, transposed. Rows are given as (first index, step, how many exist).

    The source's last row stands in for those that it lacks.
    """
    index, step, count = source_rows
    tile = np.array([load(source, index + step * min(row, count - 1)) for row in range(WIDTH)])
    index, step, count = target_rows
    for row in range(min(count, WIDTH)):
        store(target, index + step * row, tile[:, row])
