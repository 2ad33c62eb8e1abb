"""The registry of paradigms. Each folder here offers its own as `PARADIGMS`, and no other file lists them."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from dotlab.analysis.paradigms.paradigm import Paradigm


@cache
def paradigms() -> dict[str, Paradigm[Any]]:
    folders = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__) if module.ispkg]
    return {paradigm.name: paradigm for folder in folders for paradigm in folder.PARADIGMS}


def register_paradigm(paradigm: Paradigm[Any]) -> None:
    paradigms()[paradigm.name] = paradigm
