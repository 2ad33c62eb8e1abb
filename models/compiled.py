"""Compilation of the search loops that numpy cannot vectorise."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.cpython.unsafe import numbers
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., object])

# Left alone, numba would keep its machine code inside the installation.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or user_cache_dir("dotlab")  # type: ignore[attr-defined]

# The place of the lowest set bit, as one processor instruction.
trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code for later runs."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
