"""A lab's own script, which adds a task, a response, an analysis and a choice model through the public names alone.

Run it in place of `dotlab`. In its task, each press of the up key is a step from none through few and some to many.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

import dotlab

WORDS = ("none", "few", "some", "many")


@dataclass(frozen=True)
class Steps(dotlab.Response):
    limit_s: float = np.inf

    def edit(self, draft, press):
        return draft + "|" if press.name == "up" and len(draft) < 3 else draft

    def read(self, press, view, draft):
        return WORDS[len(draft)] if press.name == "return" else None

    def presses_for(self, answer, time_s, view):
        names = ["up"] * WORDS.index(answer) + ["return"]
        return [dotlab.Press(name, time_s + 0.05 * place) for place, name in enumerate(names)]

    def parse(self, cell):
        return WORDS[WORDS.index(cell)]

    def score(self, answer):
        return WORDS.index(answer)


class Rating(dotlab.TaskSettings):
    stimuli: str
    dots_per_step: float

    def set_name(self, condition):
        return self.stimuli

    def check_sets(self, recipes):
        if self.stimuli not in recipes:
            raise ValueError(f"there is no set {self.stimuli}")

    def exposures_ms(self):
        return [100]

    def trials(self, setup):
        """Each array is shown twice."""
        return [self._trial(array, setup.view) for array in setup.rng.permutation(setup.stimuli.main * 2)]

    def _trial(self, array, view):
        def observer(rng):
            return WORDS[int(np.clip(round((len(array) - 7) / self.dots_per_step + rng.normal(0, 0.3)), 0, 3))]

        screens = (dotlab.Screen.of("stimulus", array, view, 100),)
        columns = {"array": array, "n_dots": len(array)}
        return dotlab.Trial(screens, Steps(), "How many?", columns, observer, signal=len(array))


def read(table, record):
    steps = table.codes("response", {word: step for step, word in enumerate(WORDS)} | {"": np.nan}, optional=True)
    return {"n_dots": table.numbers("n_dots"), "steps": steps}


def fit(data):
    return {name: stats.linregress(own.n_dots, own.steps).slope for name, own in data.trials.groupby("participant")}


def estimates(slopes):
    return [dotlab.Estimate(name, "line", "default", "slope", dotlab.Interval(one)) for name, one in slopes.items()]


def claims(slopes):
    t = stats.ttest_1samp(list(slopes.values()), 0)
    yield dotlab.Claim(
        "ratings_rise",
        "Do ratings change with number?",
        otherwise=dotlab.Verdict("no evidence", "There is no evidence that ratings change with number."),
        if_shown=dotlab.Verdict("yes", "Ratings change with number."),
        test=dotlab.Test("t", t.statistic, (t.df,), t.pvalue),
    )


def describe(cell):
    method = dotlab.Method("A line was fitted to each participant's ratings.", ("line",))
    return dotlab.Section(cell.findings[0].verdict.sentence, methods=[method])


def register():
    dotlab.register_task("rating", Rating)
    columns = {"n_dots": "Number of dots", "response": "none, few, some or many"}
    reading = dotlab.Reading(columns, read, lambda trials: trials.n_dots, "steps", {"steps": "The rating, from 0 to 3"})
    dotlab.register_paradigm(dotlab.Paradigm("rating", "Rating number", reading, fit, estimates, claims, describe))
    steepness = dotlab.Parameter("steepness", 0.01, 100, usual=(0.2, 5))
    dotlab.register_choice_model(
        dotlab.ChoiceModel.from_probability(
            "cubic", [steepness], lambda shown, k: special.expit(k * ((shown.n_a - shown.n_b) / 5) ** 3), "cubic"
        )
    )


if __name__ == "__main__":
    register()
    dotlab.main()
