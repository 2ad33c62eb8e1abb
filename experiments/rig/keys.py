"""The names of keys, the same on every system."""

import string

# What keyboards and button boxes send. Escape is left out, since it always stops the session.
KEYS = frozenset(
    [
        *string.ascii_lowercase,
        *string.digits,
        *("left", "right", "up", "down", "home", "end", "pageup", "pagedown", "insert", "delete"),
        *("lshift", "rshift", "lctrl", "rctrl", "lalt", "ralt"),
        *("space", "return", "tab", "backspace"),
        *("comma", "period", "slash", "semicolon", "minus", "equal", "bracketleft", "bracketright", "backslash"),
        *("add", "subtract", "multiply", "divide", "decimal"),
        *(f"f{number}" for number in range(1, 13)),
    ]
)
_OTHER_NAMES = {
    "enter": "return", "loption": "lalt", "roption": "ralt", ",": "comma", ".": "period", "/": "slash",
    ";": "semicolon", "-": "minus", "=": "equal", "[": "bracketleft", "]": "bracketright", "\\": "backslash",
}  # fmt: skip


def key_name(name: str) -> str:
    """A digit or Enter has one name, on the keypad or off it: `num_1` is `1`."""
    name = name.strip().lower().removeprefix("num_").lstrip("_")
    return _OTHER_NAMES.get(name, name)
