"""The task's own words for its attributes, its two kinds of element and its models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dotlab.analysis.wording import listed
from dotlab.experiments.session.records import SessionRecord
from dotlab.models.choice.registry import choice_models


@dataclass(frozen=True)
class Kinds:
    attribute: str
    a: str = "A"
    b: str = "B"


def kinds_of(attribute: str, records: Sequence[SessionRecord]) -> Kinds:
    """A bare table does not say what its A and B looked like."""
    if records and attribute == "orientation":
        return Kinds(attribute, "left tilt", "right tilt")
    guns = {tuple(one.settings.get(f"appearance.elements.disc_{side}.gun") for side in "ab") for one in records}
    if attribute == "color" and len(guns) == 1:
        a, b = guns.pop()
        if a and b and a != b:
            return Kinds("colour", a, b)
    return Kinds(attribute_text(attribute))


def attribute_text(attribute: str) -> str:
    return "colour" if attribute == "color" else attribute


def title(model: str) -> str:
    return choice_models()[model].title or f"the model {model}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def label(model: str) -> str:
    """For a table or an axis."""
    return capital(title(model).removeprefix("the ").removeprefix("a "))


_HEADINGS = {
    "beta": "β",
    "w": "Weber fraction",
    "bias": "Bias (SD)",
    "lapse": "Lapse rate",
    "percent_correct": "Correct (%)",
    "deviance_p_value": "p, deviance",
    "adjusted_r2": "Adjusted R²",
    "aic": "AIC",
    "aicc": "AICc",
}


def headings(kinds: Iterable[Kinds]) -> dict[str, str]:
    """The page's words for the columns that the tables share."""
    a, b = (listed(dict.fromkeys(words), "or") for words in zip(*((one.a, one.b) for one in kinds), strict=True))
    sided = {
        "beta_a": f"β, {a}",
        "beta_b": f"β, {b}",
        "sigma_a": f"SD, {a}",
        "sigma_b": f"SD, {b}",
        "mu_b": f"Mean, {b}",
    }
    return _HEADINGS | sided | {"published_a": f"Published, {a}", "published_b": f"Published, {b}"}
