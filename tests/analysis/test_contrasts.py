from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

from dotlab.analysis.contrasts.comparing import compare
from dotlab.analysis.contrasts.describing import contrast_headline
from dotlab.analysis.contrasts.scores import Scores
from dotlab.models.statistics.testing import holm
from dotlab.models.statistics.welch import correlation_test
from tests.rivals.contrasts import LEVELS, contrasts, rates, study

NO_COVARIATES = pd.DataFrame()


def numbers(contrast):
    return (*astuple(contrast.value), contrast.test.value, *contrast.test.degrees_of_freedom, contrast.test.p_value)


def of_scipy(estimate, test):
    return pytest.approx((estimate, *test.confidence_interval(), test.statistic, test.df, test.pvalue))


def test_within_people_the_contrasts_are_those_of_a_repeated_measures_anova(rng):
    table, _ = study(rng, missing=0)
    found = contrasts(table, NO_COVARIATES)
    anova = AnovaRM(table, "value", "participant", ["visit", "size"]).fit().anova_table
    for factor in ("visit", "size", "visit × size"):
        row, test = anova.loc[factor.replace(" × ", ":")], found[factor].test
        assert (test.value**2, *test.degrees_of_freedom, test.p_value) == pytest.approx(row.iloc[[0, 2, 3]].tolist())
    means = table.groupby(["visit", "size"]).value.mean()
    change = means["post"] - means["pre"]
    assert found["visit"].value.estimate == pytest.approx(change.mean())
    assert found["visit × size"].value.estimate == pytest.approx(change["large"] - change["small"])
    assert (found["visit"].term.text, found["visit"].term.design) == ("post - pre", "within")


def test_between_people_the_contrasts_are_welchs_and_a_missed_visit_drops_only_that_persons_change(rng):
    table, _ = study(rng, missing=0)
    own = table.groupby(["group", "participant"]).value.mean()
    welch = stats.ttest_ind(own["patient"], own["control"], equal_var=False)
    assert numbers(contrasts(table, NO_COVARIATES)["group"]) == of_scipy(
        own["patient"].mean() - own["control"].mean(), welch
    )
    table, _ = study(rng, missing=0.3)
    found, wide = contrasts(table, NO_COVARIATES), table.pivot_table("value", ["group", "participant"], "visit")
    change = (wide.post - wide.pre).dropna()
    assert numbers(found["visit"]) == of_scipy(change.mean(), stats.ttest_1samp(change, 0))
    welch = stats.ttest_ind(change["patient"], change["control"], equal_var=False)
    assert numbers(found["visit × group"]) == of_scipy(change["patient"].mean() - change["control"].mean(), welch)
    assert (len(found["visit"].term.people), len(found["group"].term.people)) == (len(change), 32) != (32, 32)


def test_a_group_that_missed_a_visit_does_not_differ_for_that(rng):
    table, _ = study(rng, effects=0, sds=(1e-4, 1e-4), missing=0)
    table["value"] += 5 * (table.visit == "post")
    table = table[(table.visit == "pre") | (table.group == "control")]
    assert contrasts(table, NO_COVARIATES)["group"].value.estimate == pytest.approx(0, abs=0.001)


def test_covariates_give_the_coefficients_of_statsmodels(rng):
    table, ages = study(rng, sizes=(200, 200), sds=(0.5, 0.5), missing=0)
    people = table.groupby(["participant", "group"], as_index=False).value.mean().join(ages, on="participant")
    found, fit = contrasts(table, ages), smf.ols("value ~ group + age", people).fit(cov_type="HC2")
    for factor, term in (("group", "group[T.patient]"), ("age", "age")):
        assert found[factor].value.estimate == pytest.approx(fit.params[term])
        assert found[factor].test.value == pytest.approx(fit.tvalues[term], rel=0.08)
    assert (found["age"].term.design, found["group"].term.adjusted_for) == ("slope", ("age",))
    alone, fit = (
        contrasts(table, ages, {"visit": LEVELS["visit"], "size": LEVELS["size"]}),
        smf.ols("value ~ age", people).fit(),
    )
    expected = fit.params.age, *fit.conf_int().loc["age"], fit.tvalues.age, fit.df_resid, fit.pvalues.age
    assert numbers(alone["age"]) == pytest.approx(expected)


def test_a_covariate_that_is_the_group_by_another_name_or_a_lone_patient_gives_no_test(rng):
    table, ages = study(rng, sizes=(6, 1))
    assert contrasts(table, NO_COVARIATES)["group"].test is None
    table, ages = study(rng)
    table["group"] = table.participant.map(dict(zip(ages.index, np.resize(list("abc"), 32), strict=True)))
    dose = table.groupby("participant").group.first().map({"a": 1, "b": 2, "c": 4}).to_frame("dose")
    assert "dose" not in contrasts(table, dose, LEVELS | {"group": list("abc")})


def test_null_contrasts_keep_their_level_and_intervals_cover(rng):
    found, family = rates(60, rng)
    significant, covered = np.mean(list(found.values()), axis=0)
    assert 0.02 <= significant <= 0.08 and 0.92 <= covered <= 0.98 and family <= 0.12


@pytest.mark.parametrize(("sign", "word"), [(1, "higher"), (-1, "lower")])
def test_the_headline_gives_the_direction(rng, sign, word):
    rows = [(f"p{p}", level, sign * 2 * i + rng.normal()) for p in range(12) for i, level in enumerate((50.0, 320.0))]
    table = pd.DataFrame(rows, columns=["participant", "duration_ms", "value"])
    found = compare(
        [Scores("window", "window_deg", "Window (°)", table, {"duration_ms": [50.0, 320.0]})], NO_COVARIATES
    )
    assert contrast_headline(found) == f"The window is {word} for 320 ms than for 50 ms."


def test_holm_and_the_correlation_match_statsmodels_and_scipy(rng):
    p_values = rng.random(9) ** 3
    np.testing.assert_allclose(holm([np.nan, *p_values]), [np.nan, *multipletests(p_values, method="holm")[1]])
    x, y = rng.normal(size=(2, 20)) + rng.normal(size=20)
    ours, theirs = correlation_test(x, y, np.zeros(20, int)), stats.pearsonr(x, y)
    expected = theirs.statistic, *theirs.confidence_interval(), theirs.pvalue
    assert (*astuple(ours.value), ours.test.p_value) == pytest.approx(expected, abs=1e-4)
    group = np.arange(20) % 2
    partial = smf.ols("y ~ x + group", pd.DataFrame({"x": x + 9 * group, "y": y + 9 * group, "group": group})).fit()
    assert correlation_test(x + 9 * group, y + 9 * group, group).test.p_value == pytest.approx(partial.pvalues.x)
