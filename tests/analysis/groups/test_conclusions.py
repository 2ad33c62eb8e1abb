from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.groups.claims import claims_from
from dotlab.analysis.paradigms.groups.fits import windows_by_duration
from dotlab.models.estimation.grouping.answers import answers_of, duration_levels
from dotlab.models.estimation.grouping.evidence import weigh
from dotlab.models.estimation.grouping.layouts import Layouts
from dotlab.models.estimation.grouping.scales import fit_scales
from dotlab.models.estimation.grouping.typical import typical_scale
from dotlab.models.statistics.held_out import deal_folds
from tests.analysis.conftest import estimate
from tests.benchmarks.validation_groups import rates
from tests.rivals.groups import RIVALS, Rival, World


def test_another_labs_counts_depend_on_positions_and_give_the_reference_values(human_data, analyse):
    results = analyse(human_data / "groups")
    assert estimate(results, model="window", method="paper", parameter="window_deg").estimate == pytest.approx(
        8.8, 0.02
    )
    for model, error in {"window": 1.89, "count_only": 1.93, "code_fitted": 2.6, "code": 7.6}.items():
        found = estimate(results, model=model, method="paper", parameter="mean_abs_error")
        assert found.estimate == pytest.approx(error, rel=0.01)
    assert list(results.findings.verdict) == ["yes", "cannot tell", "cannot tell"]
    assert "3.9°" not in results.report.read_text(encoding="utf-8")


def test_rival_observers_seldom_get_a_false_claim(paper_world, rng):
    found = pd.DataFrame({name: rates(one, *paper_world, rng, 8, intervals=False) for name, one in RIVALS.items()}).T
    assert found["any false"].mean() <= 0.07
    assert found["any false"].max() <= 3 / 8
    assert found["wrong rule"].sum() == 0


@pytest.mark.parametrize(
    ("rival", "claim"),
    [
        ("Windows vary by 30% between people", "positions"),
        ("Windows vary by 30% between trials", "positions"),
        ("A 4° window", "own rule"),
        ("Single linkage", "own rule"),
        ("Complete linkage", "own rule"),
        ("CODE", "own rule"),
        ("3.2° at 50 ms, and otherwise 4°", "duration"),
    ],
)
def test_true_claims_are_made(paper_world, rng, rival, claim):
    assert rates(RIVALS[rival], *paper_world, rng, 10, intervals=False)[claim] >= 0.9


@pytest.mark.parametrize("gain", [0.8, 1.2])
def test_a_gain_is_not_read_as_another_window(paper_world, rng, gain):
    found = rates(Rival(gain=(gain, gain)), *paper_world, rng, 20)
    assert found[["window covered", "own covered", "gain covered"]].min() >= 0.85


def test_the_mean_window_allows_for_errors_that_people_share_on_an_array(paper_world, rng):
    assert rates(RIVALS["Each array has a quirk, and one duration"], *paper_world, rng, 40)["group covered"] >= 0.9


def test_the_gain_is_not_too_low_where_the_window_varies_between_trials(paper_world, rng):
    answers = answers_by(Rival(gain=(1.2, 1.2), between_trials=(0.3, 0.3)), *paper_world, rng, 400)[1]
    typical = typical_scale(fit_scales(paper_world[0], "window", answers))
    assert (typical.gain.estimate, typical.scale.estimate) == pytest.approx((1.2, 4), rel=0.025)


@pytest.mark.parametrize("people", [1, 2])
def test_a_short_study_gets_a_window_with_an_interval_that_holds_the_truth(paper_world, rng, people):
    whole, world = paper_world
    chosen = rng.permutation(np.flatnonzero((whole.n_dots >= 8) & (whole.n_dots <= 13)))[:24]
    layouts = Layouts([whole.each[one] for one in chosen])
    world = World([world.positions[one] for one in chosen], [world.windows[one] for one in chosen])
    studies = [answers_by(Rival(habit="whole numbers"), layouts, world, rng, people)[1] for _ in range(40)]
    found = [typical_scale(fit_scales(layouts, "window", answers)).scale for answers in studies]
    given = [one for one in found if np.isfinite(one.estimate)]
    assert len(given) >= 30 and np.mean([one.holds(4) for one in given]) >= 0.9
    assert np.median([one.estimate for one in given]) == pytest.approx(4, rel=0.1)


def answers_by(rival, layouts, world, rng, people=10):
    person, array, duration_ms, response = rival.study(world, rng, people)
    durations_ms, level = duration_levels(duration_ms)
    return durations_ms, answers_of(person, array, level, response, layouts.n_dots)


def test_noise_at_one_duration_does_not_move_the_windows_that_are_contrasted(paper_world, rng):
    layouts, p_values = paper_world[0], []
    for _ in range(30):
        durations_ms, answers = answers_by(RIVALS["Noisier at 50 ms"], *paper_world, rng)
        fits = windows_by_duration(layouts, answers, durations_ms, fit_scales(layouts, "window", answers))
        brief, long = ([own.scale.estimate for own in fits[ms].own.values()] for ms in (50, 320))
        p_values.append(ttest_rel(brief, long, nan_policy="omit").pvalue)
    assert np.mean(np.array(p_values) < 0.05) <= 0.15


@pytest.mark.parametrize(("from_dots", "proven_verdicts"), [(33, ("window", "yes")), (0, ("cannot tell",) * 2)])
def test_a_claim_is_made_only_if_it_holds_on_proven_counts(paper_world, rng, from_dots, proven_verdicts):
    layouts, world = paper_world

    def unproven(layout):
        curve = replace(layout.curves["window"], exact=(False,) * len(layout.curves["window"].exact), floors_deg=())
        return replace(layout, curves=layout.curves | {"window": curve})

    doubtful = Layouts([unproven(one) if one.n_dots >= from_dots else one for one in layouts.each])
    durations_ms, answers = answers_by(Rival(scale=(3.4, 4), noise=(0.08, 0.08)), layouts, world, rng)
    evidence = weigh(doubtful, answers, 4, deal_folds(layouts.n_dots, 5, rng))
    assert [one.verdict.word for one in judge(claims_from(evidence, durations_ms))] == ["yes", *proven_verdicts]


def test_a_search_that_overcounts_large_arrays_cannot_make_another_rule_win(paper_world, rng):
    """From 12 dots on, the search is made to give single linkage's counts, unproven, while people use the window."""
    layouts, world = paper_world

    def swapped(layout):
        curves = layout.curves
        poor = replace(curves["single_linkage"], exact=(False,) * layout.n_dots)
        return replace(
            layout, curves=curves | {"window": poor, "growing_window": poor, "complete_linkage": curves["window"]}
        )

    misled = Layouts([swapped(one) if one.n_dots >= 12 else one for one in layouts.each])
    durations_ms, answers = answers_by(Rival(noise=(0.05, 0.05)), layouts, world, rng)
    evidence = weigh(misled, answers, 4, deal_folds(layouts.n_dots, 5, rng))
    assert evidence.comparison.best == "complete_linkage"
    assert judge(claims_from(evidence, durations_ms))[1].verdict.word == "cannot tell"
