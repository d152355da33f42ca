"""Records on a kernel's stack: working space with no allocation and no reference counts.

Such a record may be passed down to other kernels, but must never be returned.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

ALIGNMENT = 64


def scratch(dtype: Any) -> Any:
    """Return a record full of zeros."""
    return np.zeros(1, dtype)[0]


def overwrite(target: Any, source: Any) -> None:
    """Copy one record over another of the same type."""
    for name in target.dtype.names:
        target[name] = source[name]


@type_callable(scratch)
def _type_scratch(_typing_context: Any) -> Any:
    return lambda dtype: dtype.dtype


@lower_builtin(scratch, types.DType)
def _compile_scratch(context: Any, builder: Any, signature: Any, _arguments: Any) -> Any:
    """Emit the code inside the caller, since an overload's stack is gone when it returns."""
    record = signature.return_type
    with builder.goto_entry_block():
        memory = builder.alloca(context.get_data_type(record))
        memory.align = ALIGNMENT
    cgutils.memset(builder, memory, context.get_constant(types.intp, record.size), 0)
    return memory


@type_callable(overwrite)
def _type_overwrite(_typing_context: Any) -> Any:
    return lambda target, source: types.none if target == source else None


@lower_builtin(overwrite, types.Record, types.Record)
def _compile_overwrite(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    size = context.get_constant(types.intp, signature.args[0].size)
    cgutils.raw_memcpy(builder, *arguments, size, 1)
    return context.get_dummy_value()
