"""The guards against copies, totals and rows that are no trials must not take honest data for those."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dotlab.analysis.study.loading import load_study
from dotlab.errors import InputError
from dotlab.tables import read_table


def counts(rng, trials, who="p1", step_s=1 / 60):
    """Small numbers named without a mistake, with times as coarse as a program that polls once a frame has them."""
    n = rng.integers(1, 4, trials)
    rt_s = (rng.normal(0.7, 0.15, trials) / step_s).round() * step_s
    return pd.DataFrame({"task": "number", "participant": who, "n_dots": n, "response": n, "rt_s": rt_s.round(3)})


@pytest.mark.parametrize(("trials", "step_s"), [(30, 0.1), (150, 1 / 60), (300, 0.01), (2000, 0.001)])
def test_times_that_recur_by_chance_are_no_pasted_rows(shipped, rng, trials, step_s):
    table = pd.concat([counts(rng, trials, f"p{who}", step_s) for who in range(10)])
    assert load_study(table, shipped.analysis).in_use.all()


@pytest.mark.parametrize(("pasted", "step_s"), [(3, 0.001), (40, 0.001), (40, 1 / 60), (40, 0.1)])
def test_rows_that_were_pasted_twice_count_once(shipped, rng, pasted, step_s):
    table = counts(rng, 40, step_s=step_s)
    study = load_study(pd.concat([table, table[:pasted]]), shipped.analysis)
    assert study.in_use.tolist() == [True] * 40 + [False] * pasted


def test_a_short_second_run_is_no_copy_of_a_long_first_one(shipped, rng):
    for run, trials in (("first", 80), ("second", 8)):
        pd.concat([counts(rng, trials, f"p{who}", 0.007) for who in range(60)]).to_csv(f"{run}.csv", index=False)
    assert load_study(["first.csv", "second.csv"], shipped.analysis).in_use.all()


def answers_without_times(rng, task, order):
    """Ten people, each with 12 trials at each of 8 levels."""
    tables = []
    for who in range(10):
        n = np.repeat(rng.permutation(np.arange(8, 16)), 12)
        n = rng.permutation(n) if order == "shuffled" else n
        seen = (n * rng.normal(0.95, 0.15, len(n))).round()
        own = {"n_dots": n, "response": seen}
        if task == "proportion":
            own = {"attribute": "color", "n_a": n, "n_b": 23 - n, "response": np.where(seen > 11, "a", "b")}
        table = pd.DataFrame({"task": task, "participant": f"p{who}", **own})
        tables.append(table.sort_values(list(own)) if order == "sorted" else table)
    return pd.concat(tables, ignore_index=True)


@pytest.mark.parametrize("task", ["number", "proportion"])
@pytest.mark.parametrize("order", ["shuffled", "blocked", "sorted"])
def test_trials_in_any_order_are_no_rows_for_each_frame(shipped, rng, task, order):
    assert len(load_study(answers_without_times(rng, task, order), shipped.analysis).trials) == 960


@pytest.mark.parametrize("task", ["number", "proportion"])
@pytest.mark.parametrize("frames", [(2, 3), (5, 40)])
def test_rows_for_each_frame_are_refused_even_without_times(shipped, rng, task, frames):
    table = answers_without_times(rng, task, "shuffled")
    with pytest.raises(InputError, match="seem to be one trial"):
        load_study(table.loc[table.index.repeat(rng.integers(*frames, len(table)))], shipped.analysis)


def test_sorted_right_answers_are_no_rows_for_each_dot(shipped):
    def table(repeats):
        n = np.repeat([1, 2, 3, 4, 6], repeats)
        return pd.DataFrame({"task": "number", "participant": "p1", "n_dots": n, "response": n})

    assert len(load_study(table(12), shipped.analysis).used) == 60
    for repeats in ([1, 2, 3, 4, 6], [3, 2, 9, 8, 12]):
        with pytest.raises(InputError, match="a row for each dot"):
            load_study(table(repeats), shipped.analysis)


@pytest.mark.parametrize("level", ["average", "below average"])
def test_a_person_whose_level_is_called_average_is_no_row_of_means(level):
    Path("people.csv").write_text(f"participant,maths,age\np1,good,20\np2,poor,31\np3,good,24\np4,{level},22\n")
    assert len(read_table(Path("people.csv"))) == 4


@pytest.mark.parametrize(
    "row",
    ["number,Total (n=3),30,27", "number,All,30,27", "number,Mean,10,9.0\nnumber,Std Dev,5,5", "number,Total,,27"],
)
def test_a_label_in_a_later_column_marks_a_row_that_sums_up(row):
    Path("t.csv").write_text(f"task,who,n,said\nnumber,Al,5,4\nnumber,Al,10,9\nnumber,Al,15,14\n{row}\n")
    assert len(read_table(Path("t.csv"))) == 3


def test_levels_that_differ_in_sign_stay_apart(shipped, rng):
    table = counts(rng, 40).assign(condition=["tilt_-45", "tilt_45", "Tilt -45", "tilt_-45"] * 10)
    assert load_study(table, shipped.analysis).levels["condition"] == ["tilt_-45", "tilt_45"]


def test_the_folder_of_a_table_is_not_named(shipped, rng):
    Path("data/sessions/Smith clinic").mkdir(parents=True)
    counts(rng, 10).to_csv("data/sessions/Smith clinic/trials.csv", index=False)
    assert set(load_study("data/sessions", shipped.analysis).trials.session) == {"trials.csv"}


def test_someone_who_is_noisy_and_underestimates_is_no_guesser_but_a_random_answerer_is(shipped, rng):
    n = rng.integers(10, 31, (60, 150))
    beta, cv = np.array([(0.9, 0.15)] * 39 + [(0.6, 0.6)] * 21).T[:, :, None]
    said = (n**beta * np.exp(cv * rng.normal(size=n.shape))).round()
    said[-1] = rng.integers(8, 36, 150)
    who = np.repeat([f"p{number}" for number in range(60)], 150)
    table = pd.DataFrame({"task": "number", "participant": who, "n_dots": n.ravel(), "response": said.ravel()})
    assert set(who) - set(load_study(table, shipped.analysis).used.participant) == {"p59"}
