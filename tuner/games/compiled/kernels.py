"""Decorators that compile a function with Numba, using the project's options and cache."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from tuner.games.compiled.cache import cache_for, defining_game

Function = TypeVar("Function", bound=Callable[..., Any])

_compile_lock = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile a function on first use: without the GIL, with strict IEEE arithmetic, and cached.

    Dividing by zero gives an infinity or NaN, as in NumPy: Python's check blocks vectorising.
    """
    return _jit(function)


def inlined(function: Function) -> Function:
    """Compile as `kernel` does, but always inline: for accessors, and helpers in vector loops."""
    return _jit(function, forceinline=True)


def with_signature(function: Function, signature: Any) -> Function:
    """Compile a kernel for one signature alone, now.

    A game loop that takes strategies as `types.FunctionType` arguments needs this, or it would
    miss the cache in every new process.
    """
    if not numba.config.DISABLE_JIT:
        dispatcher: Any = function
        with _compile_lock:
            if tuple(signature.args) not in dispatcher.signatures:
                dispatcher.compile(signature)
            dispatcher.disable_compile()
    return function


def _jit(function: Function, **options: object) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    if defining_game(function) is None:  # A slip in a user's own code must not corrupt memory.
        options["boundscheck"] = True
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = cache_for(function)
    return cast(Function, dispatcher)
