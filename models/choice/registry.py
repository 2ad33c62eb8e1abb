"""The rival models of each family. A model that is listed here is fitted, compared, and can be the observer."""

from dotlab.models.choice.binomial import BINOMIAL_BY_ODDS
from dotlab.models.choice.gaussian import CONSTANT_NOISE, GAUSSIAN_BY_MEAN
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.ratio import CUES, WEBER
from dotlab.models.choice.sample import SAMPLE

_FAMILIES = {
    "proportion": {model.name: model for model in (BINOMIAL_BY_ODDS, GAUSSIAN_BY_MEAN, WEBER, SAMPLE, CONSTANT_NOISE)},
    "comparison": {model.name: model for model in (WEBER, CUES)},
}
_SHIPPED = {family: dict(models) for family, models in _FAMILIES.items()}


def choice_models(family: str = "proportion") -> dict[str, ChoiceModel]:
    return _FAMILIES[family]


def only_shipped_models() -> bool:
    """A model that a user registered is unknown to worker processes, and a cache cannot tell when its code changes."""
    return _FAMILIES == _SHIPPED


def register_choice_model(model: ChoiceModel, family: str = "proportion") -> None:
    """Give the model without lapses. They are added to every model, and so is a bias if it has none."""
    if family not in _FAMILIES:
        raise ValueError(f"there is no family {family}; choose from {', '.join(_FAMILIES)}")
    if any(name.startswith("lapse") for name in model.names):
        raise ValueError(f"leave the lapse rate out of {model.name}: every model is given one")
    _FAMILIES[family][model.name] = model
