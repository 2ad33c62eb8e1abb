"""What the report prints, against values computed in another way."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import dotlab
from dotlab.analysis.paradigms.groups.describing import describe, overview
from dotlab.analysis.paradigms.groups.estimates import measures
from dotlab.analysis.section import Plot, Table
from dotlab.models.geometry.window.search import count_curve
from tests.rivals.groups import Rival, World, growing_windows


def tables_of(arrays, person, array, duration_ms, response):
    trials = pd.DataFrame({"task": "groups", "participant": [f"p{one}" for one in person], "duration_ms": duration_ms})
    trials = trials.assign(array=[arrays[i].name for i in array], n_dots=[len(arrays[i]) for i in array])
    dots = pd.concat(pd.DataFrame({"array": one.name, "x_deg": one.xy[:, 0], "y_deg": one.xy[:, 1]}) for one in arrays)
    return trials.assign(response=response), dots


class Study:
    """Six simulated people who report 0.8 times the count, at 3° for 50 ms and otherwise at 4°."""

    def __init__(self, arrays, shipped):
        self.world = World([one.xy for one in arrays], [np.array(count_curve(one.xy).windows_deg) for one in arrays])
        rival = Rival(scale=(3, 4), gain=(0.8, 0.8), noise=(0.05, 0.05))
        person, self.array, duration_ms, response = rival.study(self.world, np.random.default_rng(3), 6)
        self.trials, dots = tables_of(arrays, person, self.array, duration_ms, response)
        self.trials["count"] = self.counts(4)
        self.fits = dotlab.fit(self.trials.drop(columns="count"), shipped, dots)
        self.cell = self.fits.tasks["groups"].cells[0]
        self.section = describe(self.cell)

    def counts(self, window_deg, rule="window"):
        return self.world.counts(rule, np.full((1, len(self.world.n_dots)), window_deg))[0, self.array]

    def rows(self, model, parameter, method="default"):
        table = self.fits.estimates
        return table[(table.model == model) & (table.parameter == parameter) & (table.method == method)]

    def value(self, model, parameter, method="default", participant="(pooled)"):
        rows = self.rows(model, parameter, method)
        return rows[rows.participant == participant].estimate.item()

    def table(self, name):
        return pd.DataFrame(next(x.records for x in self.section.items if isinstance(x, Table) and x.name == name))


@pytest.fixture(scope="module")
def study(paper_arrays, shipped):
    return Study([array for array in paper_arrays if len(array) <= 24], shipped)


def test_the_window_and_gain_at_each_duration_are_those_given(study):
    table = study.table("durations")
    assert list(table.duration_ms) == [50, 140, 230, 320]
    assert [one.estimate for one in table.window_deg] == pytest.approx([3, 4, 4, 4], rel=0.02)
    assert [one.estimate for one in table.gain] == pytest.approx([0.8] * 4, rel=0.04)
    finding = study.fits.findings.set_index("claim").loc["window_changes_with_duration"]
    assert finding.verdict == "yes" and "narrowest at 50 ms" in finding.sentence
    own = study.rows("window_by_duration", "window_deg").query("participant.str.startswith('p')")
    own = own.pivot_table("estimate", "participant", "duration_ms")
    interval = stats.ttest_rel(own[320], own[50]).confidence_interval()
    assert (finding.low, finding.high) == pytest.approx(interval) and finding.low < 1 < finding.high


def test_measures_are_the_values_of_the_fit(study):
    fitted = study.rows("window_by_duration", "window_deg").set_index(["participant", "duration_ms"]).estimate
    found = [one for one in measures(study.cell.data) if one.parameter == "window_deg"]
    whole, found = found[:6], found[6:]
    assert [one.value.estimate for one in whole] == [
        study.value("window", "window_deg", participant=f"p{i}") for i in range(6)
    ]
    assert len(found) == 24 and not any(one.levels for one in whole)
    assert [one.value.estimate for one in found] == [fitted[x.participant, x.levels["duration_ms"]] for x in found]


def test_the_mean_window_is_geometric_with_a_t_interval(study):
    rows = study.rows("window_by_duration", "window_deg").query("duration_ms == 320").set_index("participant")
    logs = np.log(rows.estimate[rows.index.str.startswith("p")])
    expected = np.exp([logs.mean(), *stats.ttest_1samp(logs, 0).confidence_interval()])
    assert list(rows.loc["(group)", ["estimate", "low", "high"]]) == pytest.approx(expected)


def test_the_share_explained_is_of_what_a_persons_curve_of_number_leaves(study):
    trials, evidence = study.cell.data.trials.assign(x=lambda t: np.log(t.n_dots)), study.cell.fit.evidence
    formula = "np.log(response) ~ C(participant) * (x + I(x**2) + I(x**3) + C(duration_ms))"
    left = smf.ols(formula, trials).fit().resid.to_numpy()
    assert evidence.answers.residual == pytest.approx(left, abs=1e-8)
    for model in ("window", "single_linkage"):
        share = 1 - np.sum((left - evidence.comparison.predicted[model]) ** 2) / np.sum(left**2)
        assert study.value(model, "explained") == pytest.approx(share)
    assert study.value("window", "explained") > study.value("single_linkage", "explained") > 0


def test_held_out_errors_are_in_groups_and_the_window_has_the_least(study):
    error = np.abs(study.trials["count"] * 0.8 - study.trials.response).mean()
    found = {name: study.value(name, "held_out_error") for name in ("window", "count_curve", "count_only")}
    assert found["window"] == pytest.approx(error, rel=0.25) and found["window"] < found["count_curve"]
    difference = study.value("window", "error_minus_count_only")
    assert difference == pytest.approx(found["window"] - found["count_only"])


def test_the_published_fits_have_the_least_absolute_error(study):
    grid, response = np.geomspace(2, 8, 301), study.trials.response
    for model, rule in (("window", "window"), ("growing_window", "growing")):
        errors = [np.abs(study.counts(window, rule) - response).mean() for window in grid]
        assert study.value(model, "mean_abs_error", "paper") == pytest.approx(min(errors))
        assert study.value(model, "window_deg", "paper") == pytest.approx(grid[np.argmin(errors)], rel=0.01)
    assert study.value("window", "window_deg", "paper") > 4.5  # with no gain, fewer groups read as a wider window


def test_a_trials_growing_window_is_the_middle_of_its_best_range(study):
    steps, middles = [np.r_[np.inf, growing_windows(xy), 0] for xy in study.world.positions], []
    for array, response in zip(study.array, study.trials.response, strict=True):
        edges = steps[array]
        count = min(
            (k for k in range(1, len(edges)) if edges[k - 1] > edges[k] + 1e-9), key=lambda k: abs(k - response)
        )
        if 1 < count < len(edges) - 1:
            middles.append((edges[count - 1] + edges[count]) / 2)
    assert study.value("growing_window_per_trial", "mean_window_deg", "paper") == pytest.approx(np.mean(middles))
    assert study.value("growing_window_per_trial", "median_window_deg", "paper") == pytest.approx(np.median(middles))


def test_the_published_checks_are_what_pandas_and_statsmodels_give(study):
    trials = study.trials
    arrays = trials.groupby("array")[["response", "count", "n_dots"]].mean()
    levels = arrays.groupby("count", as_index=False).response.mean()
    left = [smf.ols(f"{name} ~ n_dots", arrays).fit().resid for name in ("count", "response")]
    expected = {
        "r2_of_arrays": arrays.response.corr(arrays["count"]) ** 2,
        "r2_of_level_means": levels.response.corr(levels["count"]) ** 2,
        "r2_given_field_density": left[0].corr(left[1]) ** 2,
    }
    assert {name: study.value("window", name, "paper") for name in expected} == pytest.approx(expected)
    percent = (100 * (trials["count"] / trials.response - 1)).groupby(trials.participant).mean()
    assert study.value("window", "percent_error", "paper", "p2") == pytest.approx(percent["p2"]) and percent["p2"] > 0
    mean = study.table("fig7-models").percent_error[0]
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(percent, 0).confidence_interval())
    wide, pair = trials.pivot_table("response", "array", "participant"), study.table("table1-agreement").iloc[1]
    assert (pair.r, pair.p_value) == pytest.approx(tuple(stats.pearsonr(wide.p0, wide.p2)), rel=1e-6, abs=0)
    median = np.median(wide.corr().to_numpy()[np.triu_indices(6, 1)] ** 2)
    assert study.value("agreement", "median_r2", "paper", "(group)") == pytest.approx(median)


def test_published_values_are_left_out_where_the_design_differs(study):
    assert "Im et al. (2016)" not in list(study.table("fig5a-searches").search)


CASES = {
    "one participant": lambda trials: trials[trials.participant == "p0"],
    "three trials": lambda trials: trials.head(3),
    "one trial each": lambda trials: trials.groupby("participant").head(1),
    "always 1": lambda trials: trials.assign(response=1),
    "always 0": lambda trials: trials.assign(response=0),
    "the number of dots": lambda trials: trials.assign(response=trials.n_dots),
    "one duration each": lambda trials: trials.assign(duration_ms=np.where(trials.participant == "p0", 50, 320)),
    "no positions": lambda trials: trials.drop(columns="array"),
    "whole": lambda trials: trials,
}


@pytest.mark.parametrize("case", CASES)
def test_any_study_gives_three_claims_in_words_and_the_methods_of_its_models(paper_arrays, shipped, rng, case):
    arrays = [array for array in paper_arrays if 8 <= len(array) <= 14]
    world = World([one.xy for one in arrays], [np.array(count_curve(one.xy).windows_deg) for one in arrays])
    trials, dots = tables_of(arrays, *Rival().study(world, rng, 3))
    fits = dotlab.fit(CASES[case](trials), shipped, None if case == "no positions" else dots)
    section = describe(cell := fits.tasks["groups"].cells[0])
    assert list(fits.findings.claim) == ["positions_matter", "grouping_model", "window_changes_with_duration"]
    if case not in ("one participant", "one duration each", "whole"):
        assert set(fits.findings.verdict) == {"cannot tell"}
    assert {model for method in section.methods for model in method.models} == set(fits.estimates.model)
    captions = [item.caption for item in (*section.items, overview([cell])) if isinstance(item, Table | Plot)]
    assert "nan" not in " ".join([section.headline, *section.threats, *fits.findings.sentence, *captions])
