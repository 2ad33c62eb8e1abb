"""Compilation of the search loops that numpy cannot vectorise."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.cpython.unsafe import numbers
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., object])

# The place of the lowest set bit, as one processor instruction.
trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code in the user's cache folder, outside the installation."""
    # numba reads its folder only while it decorates, so other libraries' functions keep theirs.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, config.CACHE_DIR or user_cache_dir("dotlab")
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = theirs
