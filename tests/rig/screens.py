"""Simulated screens that are less than perfect."""

from dataclasses import dataclass

from dotlab.experiments.rig.display import SimulatedDisplay


@dataclass
class LateStamps(SimulatedDisplay):
    """True vsync, whose flips return 0.5 ms late on average. One in 200 is held up for as much as 30 ms."""

    rng: object = None
    late_s: float = 0.0005

    def flip(self, layers):
        if self.rng.random() < 0.005:
            self.work(self.rng.uniform(0, 0.03))
        super().flip(layers)
        self.work(self.rng.exponential(self.late_s))
        return self.time_s
