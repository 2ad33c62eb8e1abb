"""Compilation of the search loops that numpy cannot vectorise."""

import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.cpython.unsafe import numbers
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., object])

# The place of the lowest set bit, as one processor instruction.
trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)

_WARM_UPS: list[Callable[[], object]] = []


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code in the user's cache folder, outside the installation."""
    # numba reads its folder only while it decorates, so other libraries' functions keep theirs.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, config.CACHE_DIR or user_cache_dir("dotlab")
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = theirs


def warm_up(function: Function) -> Function:
    """Mark a tiny call that reaches its module's compiled loops, with the types of real use, for `compile_all`."""
    _WARM_UPS.append(function)
    return function


def compile_all() -> None:
    """Compile every loop now, so that no later command waits for it."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], "dotlab.models."):
        importlib.import_module(module.name)
    for call in _WARM_UPS:
        call()
