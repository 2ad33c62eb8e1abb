"""Simulated participants: their fields, and who they are to their observers."""

from collections.abc import Mapping

import numpy as np

from dotlab.experiments.config import Config
from dotlab.experiments.tasks.population import Person


def person_seed(seed: int, number: int) -> int:
    return int(np.random.default_rng([seed, number, *b"person"]).integers(2**48))


def drawn_traits(config: Config, number: int, seed: int) -> dict[str, str]:
    """Lists are dealt in shuffled rounds, so groups are even at any size, and go with neither keys nor orders."""
    traits = {}
    for name, values in config.participants.simulated.items():
        rng = np.random.default_rng([seed, *name.encode()])
        if span := _span(values):
            low, high = span
            whole = all(isinstance(value, int) for value in values)
            traits[name] = f"{rng.integers(int(low), int(high) + 1) if whole else rng.uniform(low, high):.5g}"
        else:
            round_, place = divmod(number - 1, len(values))
            traits[name] = str(values[np.random.default_rng([round_, *name.encode()]).permutation(len(values))[place]])
    return traits


def person_of(config: Config, seed: int, fields: Mapping[str, str], visit: str) -> Person:
    """A trait that is no field, and so is not recorded, is drawn again from the person's seed."""
    spans = {name: span for name, values in config.participants.simulated.items() if (span := _span(values))}
    traits = drawn_traits(config, seed, seed) | {name: value for name, value in fields.items() if value}
    return Person(seed, traits | {"visit": visit}, {name: sum(span) / 2 for name, span in spans.items()})


def _span(values: list[int | float | str]) -> list[float]:
    numbers = sorted(value for value in values if not isinstance(value, str))
    return numbers if len(numbers) == len(values) == 2 else []
