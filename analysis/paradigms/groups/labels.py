"""The models in the report's words."""

from dotlab.models.geometry.rules import RULES

LABELS = {name: rule.label for name, rule in RULES.items()} | {
    "cues": "area or spacing",
    "blend": "a blend of the other models",
    "count_curve": "number alone",
    "count_only": "the root of number",
    "code": "the original CODE",
    "other_observers": "the other participants",
}


def heading(model: str) -> str:
    words = LABELS[model].removeprefix("the ").removeprefix("a ")
    return words[0].upper() + words[1:]
