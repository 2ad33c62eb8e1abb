from pathlib import Path

import pytest

from dotlab.experiments.session.simulate import simulate
from tests.analysis.conftest import estimate, words


def test_one_participant_at_one_duration_gets_what_is_possible_and_a_sentence_on_the_rest(small, analyse):
    config = small(tasks={"groups": {"durations_ms": [100]}}, stimuli={"dots": {"arrays": 90, "numbers": [5, 35]}})
    simulate(config, "groups", 1, "data/sessions")
    simulate(config, "number-feedback", 1, "data/sessions", trial_limit=4)
    results = analyse(draw=True)
    assert estimate(results, model="window", parameter="window_deg").estimate == pytest.approx(4, abs=0.8)
    for part in (
        "only with 2 to 12 known durations",
        "Fig. 4 and Table 1 need two participants",
        "other participants needs two",
        "cannot tell whether clustering",
        "Fig. 9 needs",
        "Fig. 10 needs",
    ):
        assert part in words(results)
    assert "nan" not in words(results)


@pytest.mark.parametrize("trials", [1, 2, 6, 30])
@pytest.mark.parametrize("positions", [True, False])
def test_constant_answers_to_degenerate_arrays_give_a_report_without_nonsense(analyse, trials, positions):
    rows = [
        f"{task},p{i % 2},a{i % 7},{1 + i % 7},3"
        for task in ("groups", "number", "number-feedback")
        for i in range(trials)
    ]
    Path("trials.csv").write_text("\n".join(["task,participant,array,n_dots,response", *rows]))
    if positions:
        Path("dots.csv").write_text(
            "\n".join(["array,x_deg,y_deg", *(f"a{a},{x},0" for a in range(7) for x in range(a + 1))])
        )
    results = analyse("trials.csv", draw=trials in (1, 30))
    assert "nan" not in words(results) and "look less numerous" not in words(results)
    assert ("positions are not known" in words(results)) != positions
