"""Dot-array experiments on how people see number, from stimulus to report."""

from pathlib import Path

__version__ = "0.2.0"

# In a checkout, models/, stimuli/, experiments/ and analysis/ lie beside this folder. A wheel has them inside it.
if not Path(__file__).with_name("config.yaml").exists():
    __path__.append(str(Path(__file__).parent.parent))
