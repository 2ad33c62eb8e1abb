"""What experiment programs wrap their values in."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.tables import Table, column_key

_NUMPY = re.compile(r"(?:np|numpy)\.\w+?\d*_?\(([^()\[\]]*)\)")
_ONE_IN_A_LIST = re.compile(r"\[\s*u?['\"]?([^,]*?)['\"]?\s*\]")
_KEYPAD = re.compile(r"(?:num_|numpad|kp_|digit)(\d)", re.IGNORECASE)


def unwrapped(cell: str) -> str:
    """PsychoPy's ['left'] is left, np.float64(2.5) is 2.5, and jsPsych's {"Q0":"21"} is 21."""
    if cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            (value,) = json.loads(cell).values()
            cell = _text(value)
    if "(" in cell:
        cell = _NUMPY.sub(lambda found: found[1].strip("'\""), cell)
    if cell.startswith("[") and (found := _ONE_IN_A_LIST.fullmatch(cell)):
        cell = found[1]
    return cell.strip()


def code(cell: str) -> str:
    """1.0 is the code 1, and so is the keypad's num_1."""
    cell = unwrapped(cell).casefold()
    return found[1] if (found := _KEYPAD.fullmatch(cell) or re.fullmatch(r"([+-]?\d+)[.,]0?", cell)) else cell


def cells_of(table: Table, column: str) -> Sequence[str]:
    """A column that must exist but may have gaps. `answers.Q0` is the entry Q0 of the JSON in the column `answers`."""
    holder, _, entry = column.rpartition(".")
    if column in table or holder not in table:
        return table.text(column, optional=column in table)

    def look_up(cell: str) -> str:
        with suppress(ValueError, AttributeError, RecursionError):
            return _text({column_key(name): value for name, value in json.loads(cell).items()}.get(column_key(entry)))
        return ""

    return table.convert(holder, look_up, optional=True)


def _text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def pairs(cell: str) -> Floats:
    """A list of (x, y), as Python, numpy or JSON prints it."""
    text = re.sub(r"(?:np\.|numpy\.)?array|,\s*dtype=\w+", "", _NUMPY.sub(r"\1", cell))
    try:
        if "{" in text:
            xy = np.array([(dot["x"], dot["y"]) for dot in json.loads(text.replace("'", '"'))], float)
        else:
            inner = re.findall(r"[\[(]([^\[\]()]*)[\])]", text)
            between = re.sub(r"[\[(][^\[\]()]*[\])]", "", text)
            is_whole = not between.strip("[](), \n") and sum(map(between.count, "[(")) == sum(map(between.count, "])"))
            xy = np.array([pair.replace(",", " ").split() for pair in inner] if is_whole else [], float)
    except ValueError, TypeError, KeyError, RecursionError:
        xy = np.empty(0)
    if xy.ndim != 2 or xy.shape[1] != 2 or not np.isfinite(xy).all():
        raise ValueError("which is not a list such as [(x, y), (x, y)].")
    return xy
