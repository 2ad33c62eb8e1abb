"""Adaptive placement, from its posterior to a whole session. Every observer is simulated."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from dotlab.errors import InputError
from dotlab.experiments.session.design import design
from dotlab.experiments.session.schedule import Outcome, Schedule
from dotlab.experiments.session.simulate import simulated_rows
from dotlab.models.choice import adaptive, registry
from dotlab.models.choice.adaptive import Grid, Placement, Posterior, usual_axes
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter
from dotlab.models.choice.ratio import WEBER
from tests.benchmarks.adaptive import EQUALITY_WITH_SIDE, Study, misjudger, twins
from tests.experiments.test_loop import main_rows, person
from tests.experiments.test_no_lost_trial import at_trial
from tests.studies import run_watched

NINE = {"attribute": "color", "total": 9}
MODEL = WEBER.with_lapse()
MORE = np.array([21, 22, 24, 27, 32, 40, 80])
DISPLAYS = Displays.of(np.r_[MORE, [20] * 7], np.r_[[20] * 7, MORE])
GRID = Grid.of(MODEL, DISPLAYS, ["w"], usual_axes(MODEL, ["w"]))


def placed(w, trials, rng, easy_share=0.1):
    """The placement after so many answers, and the displays that it chose."""
    placement = Placement(GRID, DISPLAYS, np.full(14, trials), np.zeros(14, int), trials, easy_share, rng)
    shown = []
    for _ in range(trials):
        shown.append(placement.choose())
        seen = np.array([DISPLAYS.n_a[shown[-1]], DISPLAYS.n_b[shown[-1]]]) * rng.normal(1, w, 2)
        placement.posterior.update(shown[-1], seen[0] > seen[1])
    return placement, np.array(shown)


@pytest.fixture
def study(small):
    """Both tasks on small sets. The changes are those of comparison, and `adaptive` is proportion's too."""

    def load(stimuli="pairs-ratios", **own):
        sets = {
            name: {"repeats": 2, "practice": 2} for name in ("pairs-ratios", "pairs-standard", "pairs-connectedness")
        }
        tasks = {
            "comparison": {"stimuli": stimuli, **own},
            "proportion": {"adaptive": own.get("adaptive"), "swap_keys": False},
        }
        return small(stimuli=sets | {"color": {"repeats": 10}}, tasks=tasks)

    return load


def test_the_posterior_and_the_choice_are_those_of_questplus(rng):
    probes = np.arange(70, 131, 5)
    posterior, theirs = twins(probes, np.linspace(0.8, 1.2, 9), np.geomspace(0.05, 0.5, 7), np.array([0.01, 0.08]))
    ours = posterior(["pse_ratio", "sigma", "lapse"])
    for _ in range(40):
        best = int(ours.information().argmax())
        assert theirs.next_stim["intensity"] == pytest.approx(np.log(probes[best] / 100))
        chose_a = probes[best] * rng.lognormal(0, 0.2) > 108
        theirs.update(stim=theirs.next_stim, outcome={"response": "a" if chose_a else "b"})
        ours.update(best, chose_a)
        assert ours.mass.ravel() == pytest.approx(theirs.posterior.values.ravel(), abs=1e-12)


def test_information_is_the_expected_fall_in_the_entropy_of_the_parameter_of_interest(rng):
    posterior = placed(0.2, 15, rng)[0].posterior
    cells = np.array(list(product(*usual_axes(MODEL, ["w"]).values())))
    for display, p_a in enumerate(MODEL.p_a(cells, DISPLAYS.n_a, DISPLAYS.n_b).T):
        after = [(posterior.mass * p.reshape(posterior.mass.shape)).sum(axis=1) for p in (p_a, 1 - p_a)]
        fall = entropy(posterior.mass.sum(axis=1)) - sum(one.sum() * entropy(one) for one in after)
        assert posterior.information()[display] == pytest.approx(fall, abs=1e-6)


@pytest.mark.parametrize(("w", "usual"), [(0.08, (22, 24)), (0.2, (27, 32)), (0.45, (40, 80))])
def test_trials_gather_where_the_observer_is_right_about_nine_times_in_ten(w, usual, rng):
    assert np.median(MORE[placed(w, 300, rng, easy_share=0)[1][100:] % 7]) in usual


def test_the_share_of_easy_trials_is_kept(rng):
    assert np.sum(placed(0.08, 200, rng, easy_share=0.2)[1] % 7 == 6) == pytest.approx(41, abs=3)


def test_the_side_with_more_is_balanced_and_owes_nothing_to_the_answers():
    sides = np.array([placed(0.1, 80, np.random.default_rng(seed))[1] < 7 for seed in range(30)])
    assert set(sides.sum(axis=1)) == set(2 * sides[:, :40].sum(axis=1)) == {40}
    assert np.mean(sides[:, 1:] == sides[:, :-1]) == pytest.approx(0.5, abs=0.04)
    assert np.array_equal(sides[0], placed(0.6, 80, np.random.default_rng(0))[1] < 7)


def test_someone_who_guesses_never_reaches_a_precision(rng):
    posterior = Posterior(GRID)
    for display in rng.integers(14, size=600):
        posterior.update(display, rng.random() < 0.5)
    assert posterior.precision() == np.inf


def test_displays_are_fresh_while_they_last_and_every_congruency_is_as_frequent(study):
    rows = pd.DataFrame(simulated_rows(study(adaptive={"trials": 60}), "comparison", 1))
    assert (len(rows), rows.trial.nunique(), (rows.n_a > rows.n_b).sum()) == (60, 60, 30)
    assert rows.pair.value_counts().max() <= 3
    assert np.ptp(rows.congruency.value_counts()) <= 4
    for _, own in rows.groupby([rows.ratio, rows.n_a > rows.n_b]):
        assert own.pair[:6].is_unique


def test_each_level_has_its_own_posterior_and_sides(study):
    levels = {"keen": {"observer": {"w": 0.07}}, "dull": {"observer": {"w": 0.4}}}
    config = study(adaptive={"trials": 60, "showings": 20}, factors={"eye": levels}, blocked=["eye"])
    dull, keen = (own for _, own in pd.DataFrame(simulated_rows(config, "comparison", 1)).groupby("eye"))
    assert len(keen) == len(dull) == 60
    assert (dull.ratio == "1:2").mean() > 2 * (keen.ratio == "1:2").mean()
    assert list(keen.n_a > keen.n_b) != list(dull.n_a > dull.n_b)


def test_displays_cannot_be_dealt_to_levels_that_choose_their_own(study):
    factors = {"placement": {"fixed": {}, "chosen": {"adaptive": {"trials": 30}}}}
    rows = simulated_rows(study(factors=factors), "comparison", 1)
    assert Counter(row["placement"] for row in rows) == {"fixed": 48, "chosen": 30}
    with pytest.raises(InputError, match="remove each_array"):
        study(factors=factors, each_array="one-level")


def test_a_set_that_serves_only_for_practice_may_be_small(study):
    config = study(adaptive={"trials": 140}, practice={"stimuli": "pairs-standard"})
    assert len(simulated_rows(config, "comparison", 1)) == 140


def test_each_grouping_homes_in_on_its_own_point_of_equality(study):
    config = study(
        "pairs-connectedness", adaptive={"trials": 80, "showings": 20}, observer={"w": 0.08, "joined_loss": 1}
    )
    rows = pd.DataFrame(simulated_rows(config, "comparison", 1))
    probes = rows.n_a.where(rows.standard == "b", rows.n_b).groupby(rows.grouping)
    assert list(probes.size()) == [80, 80, 80]
    assert list(probes.mean()) == pytest.approx([12, 13, 14], abs=1)
    assert probes.mean()["joined-2"] - probes.mean()["joined-0"] > 0.6


@pytest.mark.parametrize(
    ("task", "model"),
    [
        (task, name)
        for task in ("comparison", "proportion")
        for name in [*registry.choice_models(task), "point_of_equality"]
    ],
)
def test_every_model_places_trials(study, task, model):
    condition = NINE if task == "proportion" else {}
    rows = simulated_rows(study(adaptive={"trials": 20, "model": model}), task, 1, condition=condition)
    assert Counter(row["n_a"] > row["n_b"] for row in rows) == {True: 10, False: 10}


def test_a_registered_model_decides_where_trials_go(study, monkeypatch):
    def p_a(displays, skill):
        return 0.5 + (displays.n_a - displays.n_b == 3) * skill / 2 - (displays.n_b - displays.n_a == 3) * skill / 2

    model = ChoiceModel.from_probability("threes", [Parameter("skill", 0, 1, (0.3, 0.9))], p_a)
    monkeypatch.setitem(registry.choice_models(), "threes", model)
    config = study(adaptive={"trials": 20, "model": "threes", "easy_share": 0})
    assert {row["n_a"] for row in simulated_rows(config, "proportion", 1, condition=NINE)} == {3, 6}


@pytest.mark.parametrize("task", ["comparison", "proportion"])
def test_a_session_resumes_to_the_same_sequence_after_badly_timed_and_unanswered_trials(study, task):
    config, faults = study(adaptive={"trials": 30}), {5: "late", 8: "silent", 9: "late", 16: "silent", 22: "late"}

    def run(participant, first=1, crash_at=0, resume=False):
        now = [0]

        def answer(number):
            now[0] = first + number - 1
            if now[0] == crash_at:
                raise ZeroDivisionError
            return [] if faults.get(now[0]) == "silent" else [("f" if now[0] % 3 else "j", 0.5)]

        def on_flip(display, layers, answering=person(answer)):  # noqa: B008
            answering(display, layers)
            if faults.get(now[0]) == "late" and any(name.startswith("stimulus") for name in display.flips[-1][0]):
                display.work(0.01)

        return run_watched(config, task, on_flip, source="pilot", participant=participant, resume=resume)[0]

    whole = main_rows(run("whole"))
    assert Counter(row["outcome"] for row in whole) == {"answered": 30, "mistimed": 3, "unanswered": 2}
    for first, crash_at in pairwise([1, 9, 17]):
        with pytest.raises(ZeroDivisionError):
            run("cut", first, crash_at, resume=first > 1)
    resumed = main_rows(run("cut", 17, resume=True))
    assert [(row["trial"], row["outcome"]) for row in resumed] == [(row["trial"], row["outcome"]) for row in whole]


def test_nothing_is_computed_between_the_ready_signal_and_the_answer(study, monkeypatch):
    flips, on_screen = [], []
    for owner, name in ((Posterior, "update"), (Posterior, "information"), (adaptive, "_told_apart")):

        def watched(*arguments, original=getattr(owner, name)):  # noqa: B008
            on_screen.append(len(flips))
            return original(*arguments)

        monkeypatch.setattr(owner, name, watched)
    run_watched(study(adaptive={"trials": 10}), on_flip=lambda _, layers: flips.append({*layers}))
    assert len(on_screen) > 15
    assert not any(flips[at - 1] & {"ready", "stimulus"} or "stimulus" in flips[at] for at in on_screen if at)


def test_placement_cannot_be_turned_on_in_the_middle_of_a_session(study):
    with pytest.raises(ZeroDivisionError):
        run_watched(study(), on_flip=at_trial(5, lambda: 1 / 0))
    with pytest.raises(InputError, match=r"task\.adaptive\.trials changed"):
        run_watched(study(adaptive={"showings": 3}), resume=True)


def test_a_session_that_stops_at_its_precision_is_complete_and_is_analysed(study, dotlab, tmp_path):
    study(adaptive={"trials": 300, "precision": 0.4, "showings": 20})
    assert dotlab("simulate", "comparison", "--participants", 3).status == 0
    lengths = [(pd.read_csv(path).phase == "main").sum() for path in tmp_path.glob("data/sessions/*/trials.csv")]
    assert 60 <= min(lengths) < max(lengths) < 300
    assert "3 complete, 0 unfinished" in dotlab("status").out
    assert dotlab("analyze", "--out", "report").status == 0
    estimates = pd.read_csv(tmp_path / "report" / "estimates.csv").query("model == 'weber' and parameter == 'w'")
    own = estimates[estimates.participant.str.startswith("sim", na=False)]
    assert list(own.estimate) == pytest.approx([0.18] * 3, rel=0.5)


def test_a_tighter_precision_takes_more_trials(study):
    def trials(precision):
        config = study(adaptive={"trials": 400, "precision": precision, "least_trials": 10, "showings": 20})
        schedule, rng = Schedule(design(config, config.task("proportion"), NINE).trials, 0, 0), np.random.default_rng(1)
        while trial := schedule.next:
            schedule.record(Outcome.ANSWERED, trial.observer(rng))
        assert schedule.done == schedule.total
        return schedule.total

    assert 10 <= trials(0.3) < trials(0.12) < trials(0.001) == 400


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "webber"}, "there is no model webber.*weber"),
        ({"parameters": "beta"}, "weber has no beta. It has w, bias, lapse"),
        ({"trials": 500}, "adaptive.trials is 500, but"),
        ({"easy_share": 10}, "easy_share"),
        ({"precision": 20}, "precision"),
        ("sometimes", "write true, false"),
    ],
)
def test_a_mistake_is_named_before_the_session_begins(study, settings, message):
    with pytest.raises(InputError, match=message):
        simulated_rows(study(adaptive=settings), "comparison", 1)


@pytest.mark.parametrize(("written", "trials"), [(True, 100), ("On", 100), ({}, 100), (False, 48), (None, 48)])
def test_placement_is_switched_on_and_off(study, written, trials):
    assert len(simulated_rows(study(adaptive=written), "comparison", 1)) == trials


def test_a_robot_runs_an_adaptive_session_in_a_window(study, screen):
    study(adaptive={"trials": 6, "easy_share": 0.5}, ready_ms=50)
    assert screen.run("session", "comparison", "--participant", "r", "--pilot", "--robot").returncode == 0
    rows = {row["trial"]: row for row in screen.rows() if row["phase"] == "main"}.values()
    assert Counter(int(row["n_a"]) > int(row["n_b"]) for row in rows) == {True: 3, False: 3}
    assert sum(row["ratio"] == "1:2" for row in rows) >= 3


def test_each_total_of_a_mixed_session_has_its_own_trials(small):
    config = small(tasks={"proportion": {"mix_totals": True, "totals": [9, 65], "adaptive": {"trials": 30}}})
    rows = simulated_rows(config, "proportion", 1, condition={"attribute": "color"})
    sides = Counter((row["n_a"] + row["n_b"], row["n_a"] > row["n_b"]) for row in rows)
    assert sides == dict.fromkeys(product((9, 65), (True, False)), 15)
    assert len({row["n_a"] + row["n_b"] for row in rows[:15]}) == 2


def test_short_sessions_give_intervals_that_cover_the_point_of_equality():
    study = Study("comparison", EQUALITY_WITH_SIDE, misjudger, stimuli="pairs-standard")
    assert 0.9 <= study.run({"trials": 70}, people=200).covered("pse_ratio") <= 0.99
