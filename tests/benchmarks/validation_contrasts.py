"""How often each kind of contrast is significant with no effect, and covers a true one."""

import numpy as np

from tests.benchmarks.stopwatch import say
from tests.rivals.contrasts import rates

RUNS = 1000


def main():
    for name, design in {
        "24 and 8 people, SDs 1:3, 15% miss a visit": {},
        "12 and 12 people, equal SDs": {"sizes": (12, 12), "sds": (0.5, 0.5), "missing": 0},
    }.items():
        found, family = rates(RUNS, np.random.default_rng(2027), **design)
        say(name, f"anything shown after correction {family:.1%}")
        for factor, (significant, covered) in found.items():
            say(f"  {factor}: significant; covered", f"{significant:.1%}; {covered:.1%}")
