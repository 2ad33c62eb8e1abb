"""The methods text of each analysis that ran."""

from collections.abc import Iterator

from dotlab.analysis.paradigms.proportion.fits import ProportionFit
from dotlab.analysis.paradigms.proportion.totals import BIAS_SD, MODELS
from dotlab.analysis.paradigms.proportion.words import title
from dotlab.analysis.references import RAIDVEE
from dotlab.analysis.section import Method
from dotlab.analysis.wording import listed
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.models.choice.comparison import POOR_FIT, SESSION_SD
from dotlab.models.statistics.testing import ALPHA


def methods(fit: ProportionFit, settings: AnalysisSettings) -> Iterator[Method]:
    if not fit.fitted:
        return
    yield _at_each_total(fit)
    if fit.across:
        yield _across_totals(fit)
    if fit.standards:
        yield Method(
            "Against each fixed standard, the choices of the probe were fitted in the same way with a cumulative "
            "normal on its natural log, whose midpoint is the point of subjective equality.",
            ("point_of_equality",),
        )
    yield _as_published(fit, settings)


def _at_each_total(fit: ProportionFit) -> Method:
    ran = tuple(name for name in MODELS if any(name in one.fits for one in fit.fitted))
    where = "at each total" if any(one.series.total for one in fit.fitted) else "over all totals"
    text = (
        f"Each participant's choices, and the pooled ones, were fitted {where} by the likelihood of the trials, with "
        f"{listed(dict.fromkeys(MODELS[name].title for name in ran))}. In the binomial model (Raidvee et al., 2017) "
        "each element is noticed with probability β. "
    )
    if "weber" in ran:
        text += "Weber's law was P = Φ((n₁ − n₂) / (w·√(n₁² + n₂²)) + bias). "
    text += (
        "Every model allowed for a bias, and for a lapse rate with a Beta(1, 20) prior. Where the two kinds of element "
        f"had their own parameters, the bias had a normal prior with an SD of {BIAS_SD}. Intervals are 95% "
        "profile-likelihood intervals, with the limit on z multiplied by 1 + 2 × parameters / trials."
    )
    if any(len(row.beta.values) > 1 for row in fit.summaries):
        text += " Means over participants have t intervals, widened where their own intervals implied more."
    return Method(text, ran, (RAIDVEE,))


def _across_totals(fit: ProportionFit) -> Method:
    first = next(iter(fit.across.values()))
    others = dict.fromkeys(name for one in fit.across.values() for name in one.alternatives)
    text = (
        f"For participants who did better than chance, we compared {listed(map(title, first.recovery.rates))}. Each "
        "was fitted to each participant across totals, with a bias and a lapse rate for each key. "
    )
    if len({row.levels["total"] for row in fit.summaries}) > 1:
        text += (
            "The bias, the βs and the Gaussian variance could differ between totals. So could every model's precision "
            "when deviances were tested. A law across totals was tested by the shared residuals, allowing its "
            f"parameter an SD of {SESSION_SD:.0%} between a person's sessions. "
        )
    text += (
        "A model was named only if its summed deviance beat every rival's, after a charge for the parameters used, by "
        "a one-sided z test at the least favourable distance between the two models; and only if neither its deviance "
        f"nor the residuals that participants shared showed a misfit at p < {POOR_FIT}. It also had to beat, at "
        f"p < {ALPHA}, smooth curves outside the family ({listed(others)}), and was not named if "
        "a rival fitted clearly better in more participants than chance allows. How often each true "
        "model would be named was found by simulating the design. A participant's overall bias is that of Weber's "
        "law, of equal noise on each element or of constant noise, whichever fitted best across totals. "
    )
    if any(one.conclusions.asymmetry for one in fit.across.values()):
        text += (
            "The difference between the βs was estimated in a binomial model in which ties, lapses and the criterion "
            "could each favour one key, alike at all totals. "
        )
    several = max(one.conclusions.people for one in fit.across.values()) > 1
    text += "Means were tested by t tests weighted for precision." if several else "Estimates were tested by z tests."
    return Method(text, (*first.laws, "comparison"))


def _as_published(fit: ProportionFit, settings: AnalysisSettings) -> Method:
    ran = tuple(dict.fromkeys(name for _, one in fit.paper.series for name in one.fits))
    text = "To repeat Raidvee et al. (2017), the models were also fitted by least squares, with no bias or lapses"
    if any(one.fits["binomial"].band for _, one in fit.paper.series):
        text += f", and given percentile intervals from {settings.bootstraps:,} resamples of the residuals"
    text += "."
    if compared := any(one.comparison for _, one in fit.paper.series):
        text += (
            " The binomial and Gaussian models were compared by their AICc, whose choices were checked on "
            f"{settings.recovery_runs:,} simulations of each."
        )
    if fit.paper.lines:
        text += " The JND of a cumulative normal was regressed on the total, through the origin."
    return Method(text, (*ran, "comparison") if compared else ran, (RAIDVEE,))
