"""Small studies and simulated data, shared by the tests and the benchmarks. All of it is simulated."""

import json
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np

from dotlab.experiments.rig.display import SimulatedDisplay
from dotlab.experiments.session.enrolment import Request, settled
from dotlab.experiments.session.live import run_live
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.fitting import Choices

LEVELS = {9: range(1, 9), 13: range(1, 13), 33: range(13, 21), 65: (23, 26, 32, 33, 39, 42)}
QUICK = {
    "stimuli": {
        "dots": {"arrays": 24, "practice": 2, "numbers": [8, 13], "masks": {"count": 2}},
        "dots-feedback": {"arrays": 24},
        "color": {"repeats": 5, "practice": 2},
    },
    "analysis": {"bootstraps": 100, "permutations": 200, "recovery_runs": 50},
}


def merged(base, changes):
    both = {
        key: merged(base[key], value)
        for key, value in changes.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | changes | both


def write_config(folder, **changes):
    (folder / "config.yaml").write_text(json.dumps(merged(QUICK, changes), ensure_ascii=False), encoding="utf-8")
    return folder / "config.yaml"


def choices(total, values, rng, model=BINOMIAL, trials=100):
    """One observer at the paper's levels. `values` ends in the lapse rate."""
    n_a = np.array(LEVELS[total])
    p_a = model.with_lapse().p_a(values, n_a, total - n_a)
    return Choices(n_a, total - n_a, np.full(len(n_a), trials), rng.binomial(trials, p_a))


@dataclass
class Watched(SimulatedDisplay):
    """Notes each flip and text. `on_flip(display, layers)` runs before a flip, and may stall or add presses."""

    on_flip: object = None
    flips: list = field(default_factory=list)
    texts: list = field(default_factory=list)

    def load_text(self, layer, text, colour, y_px=0):
        self.texts.append(text)

    def flip(self, layers):
        if self.on_flip:
            self.on_flip(self, layers)
        self.flips.append((tuple(layers), super().flip(layers)))
        return self.time_s

    def starts(self, layers, name):
        return name in layers and name not in self.flips[-1][0]


def run_watched(config, task="proportion", on_flip=None, hz=140, source="simulated", display=None, **asked):
    """A live session on a simulated display."""
    display = display or Watched(config.monitor.resolution_px, hz, "ptb", on_flip=on_flip)
    condition = asked.pop("condition", {"attribute": "color", "total": 9} if task == "proportion" else {})
    request = Request(task, asked.pop("participant", "p1"), source, condition, **{"seed": 1} | asked)
    request = settled(config, request, config.data("sessions"), lambda reuse: None)
    return run_live(config, request, config.data("sessions"), False, lambda *_: nullcontext(display)), display
