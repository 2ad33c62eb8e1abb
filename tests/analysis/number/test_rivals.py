"""A small, seeded share of tests/benchmarks/validation_number.py, and the guards that it relies on."""

from dataclasses import replace

import numpy as np
import pytest

from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.number.claims import clustering_claim
from dotlab.analysis.paradigms.number.effects import Analysis
from dotlab.analysis.paradigms.number.feedback import unlike_arrays
from dotlab.analysis.paradigms.number.trials import INDEX, Cues
from tests.benchmarks.validation_number import APART, clustering_rates, feedback_rates, law_rates, shown
from tests.rivals.number import LAWS, RIVALS, Observer, hull


def verdict(study):
    return judge([clustering_claim(study.clustering, True)])[0].verdict


def with_index(study, log_index, at_most=None):
    cues = Cues({**study.trials.cues.logs, INDEX: log_index}, log_index if at_most is None else at_most)
    return Analysis(replace(study.trials, cues=cues))


def test_observers_who_follow_other_cues_are_seldom_said_to_cluster(rng):
    rates = [clustering_rates("dots", observer, 20, rng)[0] for observer in RIVALS.values()]
    assert np.mean(rates) <= 0.07 and max(rates) <= 0.25


def test_a_true_effect_is_found_and_its_interval_holds_it(rng):
    found, covered = clustering_rates(APART[0], Observer(effect=-0.2, effect_sd=0.1), 100, rng)
    assert found >= 0.95 and 0.88 <= covered < 1


@pytest.mark.parametrize("name", LAWS)
def test_the_laws_intervals_hold_the_truth(name, rng):
    assert law_rates(LAWS[name], 40, rng).min() >= 0.85


def test_a_change_with_feedback_is_found_within_people_and_not_made_up(rng):
    before = Observer(cue=hull, power=0.2, effect=-0.2, effect_sd=0.15)
    assert feedback_rates(APART, (before, replace(before, effect=-0.08)), (11,), 40, rng)[0] >= 0.8
    assert feedback_rates(APART, (before, replace(before, beta=0.9)), (11, 11), 40, rng)[0] <= 0.15


def test_arrays_of_another_kind_are_noticed_without_their_recipe(rng):
    plain, again, other = (shown(name).study(Observer(), 1, rng).trials for name in (*APART, "dots"))
    assert not unlike_arrays(plain, again) and "clustering index" in unlike_arrays(plain, other)


def test_an_index_that_the_cues_all_but_fix_cannot_be_told_from_them(rng):
    study = shown("dots").study(RIVALS["Hull area^0.2"], 11, rng)
    tied = verdict(with_index(study, rng.normal(-study.trials.cues.logs["hull_area"], 0.002)))
    assert tied.word == "cannot tell" and "do not separate" in tied.sentence


def test_a_verdict_that_unproven_counts_could_change_is_withheld(rng):
    study = shown("dots").study(Observer(effect=-0.3), 11, rng)
    index = study.trials.cues.logs[INDEX]
    few, loose = index + 0.05 * (np.arange(180) < 5), index + rng.uniform(0, 3, 180)
    assert verdict(with_index(study, index, few)).word == "yes"
    withheld = verdict(with_index(study, index, loose))
    assert withheld.word == "cannot tell" and "not proven" in withheld.sentence


def test_a_strong_effect_that_a_rival_cue_masks_is_still_claimed(rng):
    masked = replace(RIVALS["Occupancy at 1.5°"], power=2.5, effect=0.2, alpha=1.2)
    study = shown("dots").study(masked, 40, rng)
    assert study.clustering.effect.alone.interval.estimate < 0 and "looked more numerous" in verdict(study).sentence
