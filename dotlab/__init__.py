"""Dot-array experiments on how people see number, from stimulus to report.

The public names are listed in __init__.pyi, and each is imported on first use. All beneath them may change.
"""

from pathlib import Path

import lazy_loader

__version__ = "0.2.0"

# In a checkout, models/, stimuli/, experiments/ and analysis/ lie beside this folder. A wheel has them inside it.
if not Path(__file__).with_name("config.yaml").exists():
    __path__.append(str(Path(__file__).parent.parent))

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
