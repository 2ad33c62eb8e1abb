"""Work is counted in steps, never in time, so every run gives the same answer. A step takes about a nanosecond."""

from dataclasses import dataclass


@dataclass
class Budget:
    left: int
    whole: Budget | None = None

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.whole:
            self.whole.spend(steps)

    def part(self, fraction: float) -> Budget:
        """Some of what is left. Whatever the part does not spend stays in the whole."""
        return Budget(int(self.left * fraction), self)
