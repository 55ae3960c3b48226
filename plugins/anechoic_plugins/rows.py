"""A row of numbers as one value in compiled code, held in the processor's vector registers.

numba vectorises long loops only. REMOS works on short rows that lie scattered in memory, so its
kernels name the vectors themselves. This file teaches numba their type and arithmetic.
"""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from anechoic_plugins.compiled import inline

Row = Any
"""Float32 values that take ``+ - * /``, `min` and `max`, with each other or with a number."""

Width = tuple[int, ...]
"""Any tuple as long as a row. Unlike a number, its length is known to the compiler."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FUSE = ("contract",)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127


class _RowType(types.Type):
    """Stored as vectors whose lengths are powers of two: LLVM makes poor code of any other."""

    def __init__(self, width: int) -> None:
        super().__init__(f"Row({width})")
        lengths = [16] * (width // 16) + [length for length in (8, 4, 2, 1) if width & length]
        self.vectors = ir.LiteralStructType([ir.VectorType(_FLOAT, n) for n in lengths])


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: _RowType) -> None:
        super().__init__(manager, row, row.vectors)


def _integers(vector: Any) -> Any:
    return ir.VectorType(_INT, vector.type.count)


def _vectors(context: Any, builder: Any, row: _RowType, value: Any, kind: Any) -> list[Any]:
    """The vectors of a row, or those of a number that fills a row."""
    if kind == row:
        return list(cgutils.unpack_tuple(builder, value))
    number = context.cast(builder, value, kind, types.float32)
    firsts = [builder.insert_element(part(ir.Undefined), number, _INT(0)) for part in row.vectors]
    return [builder.shuffle_vector(first, first, _integers(first)(0)) for first in firsts]


def _elementwise(function: Callable[..., Any], count: int, emit: Callable[..., Any]) -> None:
    """Define `function` of `count` rows or numbers by the code that `emit` gives for a vector."""

    def result_type(a: Any, b: Any = None, c: Any = None, d: Any = None) -> _RowType | None:
        return next((kind for kind in (a, b, c, d) if isinstance(kind, _RowType)), None)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        typed = zip(arguments, signature.args, strict=True)
        operands = [_vectors(context, builder, signature.return_type, *pair) for pair in typed]
        results = [emit(builder, *vectors) for vectors in zip(*operands, strict=True)]
        return cgutils.pack_struct(builder, results)

    type_callable(function)(lambda _: result_type)
    for kinds in itertools.product((_RowType, types.Number), repeat=count):
        if _RowType in kinds:
            lower_builtin(function, *kinds)(lower)


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any, row: Any) -> list[Any]:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, part, kind, types.intp) for part, kind in parts]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    pointer, addresses = cgutils.get_item_pointer(context, builder, array_type, array, index), []
    for vector in row.vectors:
        addresses.append(builder.bitcast(pointer, vector.as_pointer()))
        pointer = builder.gep(pointer, [_INT(vector.count)])
    return addresses


def _holds_rows(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """The row that starts at ``array[index]``, where `index` is a tuple. No bounds are checked."""
    row = _RowType(len(width))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, row)
        return cgutils.pack_struct(builder, [builder.load(a, align=4) for a in addresses])

    return (row(array, index, width), emit) if _holds_rows(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """Write `row` where `load` would read it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for place, address in enumerate(_addresses(context, builder, signature, arguments, row)):
            builder.store(builder.extract_value(arguments[2], place), address, align=4)

    return (types.void(array, index, row), emit) if _holds_rows(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def total(_: Any, row: Any) -> Any:
    """The sum of a row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = _FLOAT(-0.0)
        for vector in cgutils.unpack_tuple(builder, arguments[0]):
            shape = ir.FunctionType(_FLOAT, [_FLOAT, vector.type])
            name = f"llvm.vector.reduce.fadd.v{vector.type.count}f32"
            add_up = cgutils.get_or_insert_function(builder.module, shape, name)
            result = builder.call(add_up, [result, vector], fastmath=("reassoc", "nsz"))
        return result

    return types.float32(row), emit


def where_less(left: Row, right: Row, chosen: Row, otherwise: Row) -> Row:
    """In compiled code, ``np.where(left < right, chosen, otherwise)``."""


def _truncated(row: Row) -> Row:
    """Rounded towards zero."""


def _power_of_two(row: Row) -> Row:
    """``2 ** (_truncated(row) - 127)``, by writing the bits of the exponent."""


def _exponent(row: Row) -> Row:
    """``floor(log2(row)) + 127``, by reading those bits."""


def _mantissa(row: Row) -> Row:
    """Scaled by a power of two to lie from 1 to 2."""


def _emit_where_less(builder: Any, left: Any, right: Any, chosen: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), chosen, otherwise)


def _emit_truncated(builder: Any, x: Any) -> Any:
    return builder.sitofp(builder.fptosi(x, _integers(x)), x.type)


def _emit_power_of_two(builder: Any, x: Any) -> Any:
    bits = builder.shl(builder.fptosi(x, _integers(x)), _integers(x)(_MANTISSA_BITS))
    return builder.bitcast(bits, x.type)


def _emit_exponent(builder: Any, x: Any) -> Any:
    bits = builder.lshr(builder.bitcast(x, _integers(x)), _integers(x)(_MANTISSA_BITS))
    return builder.sitofp(bits, x.type)


def _emit_mantissa(builder: Any, x: Any) -> Any:
    bits = builder.and_(builder.bitcast(x, _integers(x)), _integers(x)(2**_MANTISSA_BITS - 1))
    bits = builder.or_(bits, _integers(x)(_EXPONENT_BIAS << _MANTISSA_BITS))
    return builder.bitcast(bits, x.type)


_elementwise(operator.add, 2, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_elementwise(operator.sub, 2, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_elementwise(operator.mul, 2, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_elementwise(operator.truediv, 2, lambda builder, a, b: builder.fdiv(a, b))
_elementwise(min, 2, lambda builder, a, b: _emit_where_less(builder, a, b, a, b))
_elementwise(max, 2, lambda builder, a, b: _emit_where_less(builder, b, a, a, b))
_elementwise(where_less, 4, _emit_where_less)
_elementwise(_truncated, 1, _emit_truncated)
_elementwise(_power_of_two, 1, _emit_power_of_two)
_elementwise(_exponent, 1, _emit_exponent)
_elementwise(_mantissa, 1, _emit_mantissa)


@inline
def exp(row: Row) -> Row:
    """Within 1 part in 50,000, for arguments that it clips to ±40."""
    biased = min(max(row, -40), 40) * (1 / math.log(2)) + _EXPONENT_BIAS
    x = biased - _truncated(biased)
    series = 1.000003 + x * (0.692973 + x * (0.241604 + x * (0.051745 + x * 0.013670)))
    return _power_of_two(biased) * series


@inline
def log(row: Row) -> Row:
    """Within 0.00003, for positive arguments."""
    x = _mantissa(row) - 1
    series = x * (0.999166 + x * (-0.489699 + x * (0.283823 + x * (-0.129957 + x * 0.029809))))
    return _exponent(row) * math.log(2) + (0.000011 - _EXPONENT_BIAS * math.log(2)) + series
