"""Convert parameter values to one float64 array and back, so all strategies share a signature."""

import operator
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from tuner.core.params import Values

Declared = TypeVar("Declared")
Numbers = NDArray[np.float64]


def pack(declaration: Any, values: Values) -> Numbers:
    """Return the values as an array, in the order of the fields of the NamedTuple `declaration`."""
    return np.array(
        [
            kind[str(values[name]).upper()] if issubclass(kind, IntEnum) else values[name]
            for name, kind in get_type_hints(declaration).items()
        ],
        dtype=np.float64,
    )


def unpack(declaration: Callable[..., Declared], numbers: Numbers) -> Declared:
    """Rebuild the NamedTuple that `pack` flattened. A kernel reads only the fields that it uses."""
    kinds = get_type_hints(declaration).values()
    return declaration(*(kind(numbers[index]) for index, kind in enumerate(kinds)))


@overload(unpack, jit_options={"forceinline": True})
def _compile_unpack(declaration: Any, numbers: Any) -> Any:
    def compiled(declaration: Any, numbers: Any) -> Any:
        return _build_tuple(declaration, numbers)

    return compiled


@intrinsic
def _build_tuple(_typing_context: Any, declaration: Any, numbers: Any) -> Any:
    """Emit the code of `unpack`: read each number and cast it to its field's type."""
    declared = declaration.instance_class
    machine_types = {float: types.float64, bool: types.boolean}
    members = [machine_types.get(kind, types.int64) for kind in get_type_hints(declared).values()]
    built = types.BaseTuple.from_types(members, declared)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        read = context.get_function(operator.getitem, types.float64(numbers, types.intp))
        fields = []
        for index, member in enumerate(members):
            number = read(builder, (arguments[1], context.get_constant(types.intp, index)))
            fields.append(context.cast(builder, number, types.float64, member))
        return context.make_tuple(builder, built, fields)

    return built(declaration, numbers), generate
