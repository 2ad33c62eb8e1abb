"""Dot-array experiments on how people see number, from stimulus to report.

The names here are the public ones, and each is imported on first use. All beneath them may change.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# In a checkout, models/, stimuli/, experiments/ and analysis/ lie beside this folder. A wheel has them inside it.
if not Path(__file__).with_name("config.yaml").exists():
    __path__.append(str(Path(__file__).parent.parent))
