"""Bundles of changes to nested settings, such as a factor's level."""

from typing import Any


def changed(values: dict[Any, Any], changes: dict[Any, Any]) -> dict[Any, Any]:
    """Sections merge key by key; a list or a single value replaces the old one."""
    merged = dict(values)
    for key, value in changes.items():
        old = values.get(key)
        merged[key] = changed(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def flattened(values: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted names."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
