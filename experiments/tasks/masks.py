"""Masks for a stimulus set that stores none."""

from dataclasses import replace

import numpy as np

from dotlab.stimuli.elements import DECIMALS, Array
from dotlab.stimuli.sets import StimulusSet

_COUNT, _MOST_ELEMENTS, _SAMPLED_ARRAYS = 20, 600, 200


def with_masks(stimuli: StimulusSet) -> StimulusSet:
    """The set with its own masks, or else with the field tiled with equally many of each kind of its elements."""
    return stimuli if stimuli.masks else replace(stimuli, arrays=[*stimuli.arrays, *_tiled(stimuli)])


def _tiled(stimuli: StimulusSet) -> list[Array]:
    recipe = stimuli.blueprint.recipe
    rng = np.random.default_rng([recipe.seed, *b"masks"])
    sample = [stimuli.main[index] for index in rng.permutation(len(stimuli.main))[:_SAMPLED_ARRAYS]]
    values = np.concatenate([array.values[:, 2:] for array in sample])
    kinds = np.concatenate([array.kind for array in sample])
    sides = np.array([recipe.field.width_deg, recipe.field.height_deg])
    reach = float(np.hypot(values[:, 0], values[:, 2]).max())
    step, half = max(reach, np.sqrt(sides.prod() / _MOST_ELEMENTS)), (sides - reach) / 2
    names, masks = np.unique(kinds), []
    for number in range(1, _COUNT + 1):
        axes = [np.arange(-side + rng.uniform(0, min(step, side)), side, step) for side in half]
        xy = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        if recipe.field.shape == "ellipse":
            xy = xy[np.hypot(*(xy / half).T) <= 1]
        each = max(1, len(xy) // len(names))
        rows = np.concatenate([rng.choice(np.flatnonzero(kinds == name), each) for name in names])[: len(xy)]
        size, tilt, width = values[rows].T
        places = rng.permutation(xy)[: len(rows)].round(DECIMALS)
        masks.append(Array.of(f"mask{number:02d}", places, size, kinds[rows], tilt, width))
    return masks
