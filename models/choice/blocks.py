"""One fit across totals that were shown in separate sessions. The cue `block` numbers those sessions from 0."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.model import ChoiceModel, Displays
from dotlab.models.choice.search import best_fits, best_starts


def blocks_in(batch: Choices) -> int:
    return int(batch.cues["block"].max()) + 1 if "block" in batch.cues else 1


def fit_across_totals(
    model: ChoiceModel, batch: Choices, also_apart: Collection[str] = ()
) -> tuple[ChoiceModel, Floats]:
    """Each observer's fit, with a bias and a lapse rate for each key, and the model whose parameters those are.

    Each block has its own value of the parameters that are `per_total`, and of those named in `also_apart`.
    """
    model = model.with_bias().with_one_sided_lapses()
    starts = best_starts(model, batch, 3)
    starts[:, :, -2:] = [[0.005], [0.03], [0.12]]  # a shallow curve and a steep one with lapses may both be good fits
    if (blocks := blocks_in(batch)) > 1:
        apart = [one.per_total or one.name in also_apart for one in model.parameters]
        origin = np.repeat(np.arange(len(apart)), np.where(apart, blocks, 1))
        starts = starts[:, :2, origin]
        for block in range(blocks):
            inside = batch.cues["block"] == block
            own = best_starts(model, replace(batch, trials=batch.trials * inside, chose_a=batch.chose_a * inside), 1)
            for index in np.flatnonzero(apart):
                starts[:, :, np.searchsorted(origin, index) + block] = own[:, :, index]
        model = _in_blocks(model, origin, blocks)
    return model, best_fits(model, batch, starts, tolerance=1e-3)[0]


def _in_blocks(model: ChoiceModel, origin: Ints, blocks: int) -> ChoiceModel:
    """`origin` says which of the model's parameters each new one stands for."""
    first, copies = np.unique(origin, return_index=True)[1], np.bincount(origin)
    columns = first + np.arange(blocks)[:, None] * (copies > 1)

    def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
        p, slopes = np.empty((len(values), len(displays))), np.zeros((*values.shape, len(displays)))
        for block, own in enumerate(columns):
            if len(levels := np.flatnonzero(displays.cues["block"] == block)):
                p[:, levels], slopes[:, own[:, None], levels] = model.curve(values.take(own, axis=1), displays[levels])
        return p, slopes

    return replace(model, parameters=tuple(model.parameters[index] for index in origin), curve=curve)
