"""A kind of task from outside the package: two arrays with a gap, three keys, and trials chosen from the answers."""

from dataclasses import dataclass
from itertools import product

import pytest

from dotlab.experiments import tasks
from dotlab.experiments.responses.keys import Keys
from dotlab.experiments.session.summary import summarise
from dotlab.experiments.tasks.task import TaskSettings
from dotlab.experiments.tasks.trial import Screen, Trial
from tests.experiments.test_loop import main_rows
from tests.experiments.test_no_lost_trial import at_trial
from tests.studies import run_watched


@dataclass(frozen=True)
class Staircase:
    """One dot more after the answer `fewer`, one fewer after `more`, until `same` has been said so often."""

    enough: int
    most_trials: int = 30

    def choose(self, unused, answered):
        answers = [one.answer for one in answered]
        wanted = 5 - answers.count("more") + answers.count("fewer")
        if answers.count("same") < self.enough:
            return min(unused, key=lambda trial: abs(trial.columns["difference"] - wanted))
        return None


class Change(TaskSettings):
    stop_after: int = 0

    def set_name(self, condition):
        return "dots"

    def check_sets(self, recipes):
        pass

    def exposures_ms(self):
        return [100, 200]

    def trials(self, setup):
        keys, chooser = (
            Keys({"more": "j", "same": "space", "fewer": "f"}),
            self.stop_after and Staircase(self.stop_after),
        )
        trials = []
        for first, second in product(setup.stimuli.main[::2], repeat=2):
            difference = len(second) - len(first)
            truth = "same" if not difference else "more" if difference > 0 else "fewer"
            shown = ("stimulus", first, 100), ("gap", None, 200), ("stimulus_b", second, 100)
            screens = tuple(Screen.of(name, array, setup.view, ms) for name, array, ms in shown)
            columns = {"array_a": first, "array_b": second, "difference": difference}
            trials.append(
                Trial(
                    screens,
                    keys,
                    "More?",
                    columns,
                    lambda rng, truth=truth: truth,
                    truth=truth,
                    chooser=chooser or None,
                )
            )
        return [trials[index] for index in setup.rng.permutation(len(trials))]


@pytest.fixture
def change(small, monkeypatch):
    monkeypatch.setattr(tasks, "_KINDS", dict(tasks._KINDS))
    tasks.register_task("change", Change)
    return lambda **own: small(tasks={"change": {"kind": "change", "ready_ms": 50, "break_every": 99, **own}})


def test_three_keys_and_three_screens_are_recorded_and_summarised(change):
    session, _ = run_watched(change(mask_ms=50), "change", trial_limit=40)
    rows = main_rows(session)
    assert {(row["response"], row["press"]) for row in rows} == {("more", "j"), ("same", "space"), ("fewer", "f")}
    timed = ("duration_measured_ms", "gap_measured_ms", "stimulus_b_measured_ms", "mask_measured_ms")
    assert {tuple(row[name] for name in timed) for row in rows} == {("100", "200", "100", "50")}
    assert "they follow the stimulus (R = 1.00)" in summarise(session)


def test_chosen_trials_follow_the_answers_stop_early_and_resume_alike(change):
    config = change(
        stop_after=3, factors={"place": {"centre": {}, "above": {"offset_deg": [0, 1]}}}, each_array="every-level"
    )
    whole, _ = run_watched(config, "change", participant="whole")
    for place in ("centre", "above"):
        assert [int(row["difference"]) for row in main_rows(whole) if row["place"] == place] == [5, 4, 3, 2, 1, 0, 0, 0]
    assert (whole.record.status, whole.record.trials_planned) == ("complete", 16)
    with pytest.raises(ZeroDivisionError):
        run_watched(config, "change", at_trial(9, lambda: 1 / 0))
    resumed, _ = run_watched(config, "change", resume=True)
    assert [row["trial"] for row in main_rows(resumed)] == [row["trial"] for row in main_rows(whole)]
