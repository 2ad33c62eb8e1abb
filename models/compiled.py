"""Compilation of the search loops that numpy cannot vectorise."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

from platformdirs import user_cache_dir

_WARM_UPS: list[Callable[[], object]] = []


class _Deferred:
    """Stands in for a numba function until it is first called, since most commands never need numba."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.real = cache(make)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.real()(*arguments)
        except SystemError as error:  # numba's name for a Ctrl-C that comes while it hands back an array
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            raise cause from None


def compiled[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, and keep the machine code in the user's cache folder, outside the installation."""
    return cast(Function, _Deferred(partial(_compile, function)))


def _compile(function: Any) -> Any:
    import numba

    # numba looks up the loops that this one calls among its globals, and must find the real ones there.
    for name in function.__code__.co_names:
        if isinstance(called := function.__globals__.get(name), _Deferred):
            function.__globals__[name] = called.real()
    # It reads its folder only while it decorates, so other libraries' functions keep theirs.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, config.CACHE_DIR or user_cache_dir("dotlab")
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = theirs


# The place of the lowest set bit, as one processor instruction.
trailing_zeros = _Deferred(lambda: importlib.import_module("numba.cpython.unsafe.numbers").trailing_zeros)


def warm_up[Function: Callable[..., object]](function: Function) -> Function:
    """Mark a tiny call that reaches its module's compiled loops, with the types of real use, for `compile_all`."""
    _WARM_UPS.append(function)
    return function


def compile_all() -> None:
    """Compile every loop now, so that no later command waits for it."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], "dotlab.models."):
        importlib.import_module(module.name)
    for call in _WARM_UPS:
        call()
