"""What a stimulus set is made from. The values are in config.yaml."""

from typing import Annotated, Any

from pydantic import PlainValidator, SerializeAsAny

from dotlab.settings import Settings, folded
from dotlab.stimuli.recipes.dots import DotsRecipe
from dotlab.stimuli.recipes.pairs import PairsRecipe
from dotlab.stimuli.recipes.parts import Area, DotArrays, ExactNumbers
from dotlab.stimuli.recipes.proportion import ATTRIBUTES, Attribute, ProportionRecipe

__all__ = [
    "ATTRIBUTES",
    "Area",
    "Attribute",
    "DotArrays",
    "DotsRecipe",
    "ExactNumbers",
    "PairsRecipe",
    "ProportionRecipe",
    "Recipe",
]

_KINDS: dict[str, type[Settings]] = {"dots": DotsRecipe, "pairs": PairsRecipe, "proportion": ProportionRecipe}


def _by_kind(values: Any) -> Any:
    if isinstance(values, tuple(_KINDS.values())):
        return values
    kind = folded(values.get("kind")) if isinstance(values, dict) else None
    if not isinstance(kind, str) or kind not in _KINDS:
        raise ValueError(f"a set needs a kind ({', '.join(_KINDS)}), or `like:` and the name of another set")
    return _KINDS[kind].model_validate(values)


Recipe = Annotated[SerializeAsAny[DotsRecipe | PairsRecipe | ProportionRecipe], PlainValidator(_by_kind)]
