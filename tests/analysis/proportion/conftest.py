import pandas as pd
import pytest

from tests.rivals import proportion as rival


@pytest.fixture
def write_answers(rng):
    """Writes trials.csv from (attribute, observer, design) for each part of a study, and returns its rows."""

    def write(people, *parts, repeats=100):
        rows = [
            (f"p{person}", attribute, *level, "ab"[trial >= count])
            for attribute, observer, design in parts
            for levels in design.values()
            for person, counts in enumerate(rival.session(observer, levels, people, rng, repeats))
            for level, count in zip(levels, counts.tolist(), strict=True)
            for trial in range(repeats)
        ]
        trials = pd.DataFrame(rows, columns=["participant", "attribute", "n_a", "n_b", "response"])
        trials.assign(task="proportion").to_csv("trials.csv", index=False)
        return trials

    return write
