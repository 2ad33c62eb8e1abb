import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dotlab.analysis.study.guessing import guessers
from dotlab.analysis.study.loading import load_study
from dotlab.experiments.session.simulate import simulate

SESSIONS = Path("data/sessions")


@pytest.fixture
def sessions(small):
    return simulate(small(), "number", 2, SESSIONS)


@pytest.fixture
def load(small):
    return lambda source=SESSIONS, **analysis: load_study(source, small(analysis=analysis).analysis)


def lines_of(folder):
    return (folder / "trials.csv").read_text().splitlines(keepends=True)


def counts(study):
    return study.used.groupby("participant").size().to_dict()


def estimates(people, rng, trials=60, cv=0.2):
    n_dots = rng.integers(5, 36, people * trials)
    response = (1.3 * n_dots**0.85 * rng.gamma(cv**-2, cv**2, len(n_dots))).round(1)
    who = np.repeat([f"p{at:02d}" for at in range(people)], trials)
    return pd.DataFrame({"task": "number", "participant": who, "n_dots": n_dots, "response": response})


def test_sessions_that_dotlab_ran_as_one_person_are_one_and_another_computers_are_not(small, sessions, load):
    simulate(small(), "groups", 1, SESSIONS)
    assert list(counts(load())) == ["sim01", "sim02"] and load().notices == []
    (theirs,) = simulate(small(), "number", 1, "laptop", seed=5)
    shutil.copytree(theirs, SESSIONS / "Anna's laptop" / theirs.name)
    study = load()
    assert sorted(counts(study).values()) == [24, 24, 48] and "sim01 (1)" in study.notices[0]
    assert counts(load(same_person=["SIM1"])) == counts(load(pool_despite=["file"])) == {"sim01": 72, "sim02": 24}
    assert len(counts(load(exclude={"participants": ["sim01 (2)"]}))) == 2
    assert list(counts(load(exclude={"participants": ["sim01"]}))) == ["sim02"]


def test_two_bare_files_that_share_an_id_hold_two_people(load):
    for name, row in (("lab1", "p01,10,9"), ("lab2", "P1,10,11")):
        Path(name).mkdir()
        Path(name, "trials.csv").write_text(f"task,participant,n_dots,response\nnumber,{row}\n")
    study = load(["lab1", "lab2"])
    assert counts(study) == {"p01 (1)": 1, "P1 (2)": 1} and study.factors == {"number": []}
    assert study.places[1] == f"trials.csv #2 is {Path('lab2/trials.csv')}"


def test_one_id_with_two_ages_in_one_table_is_two_people_unless_years_lie_between_visits(load, rng):
    table = estimates(2, rng).assign(participant="7", age=np.repeat([21, 58], 60))
    assert counts(load(table)) == {"7 (1)": 60, "7 (2)": 60}
    assert counts(load(table, same_person="7")) == counts(load(table.assign(visit=table.age))) == {"7": 120}


def test_the_same_right_answers_under_two_conditions_are_no_copy(load, rng):
    table = estimates(1, rng)
    for name in ("dim", "bright"):
        table.assign(response=table.n_dots, condition=name).to_csv(f"{name}.csv", index=False)
    assert counts(load(["dim.csv", "bright.csv"], same_person="*")) == {"p00": 120}


def test_a_setting_that_matches_nothing_is_a_notice_and_an_empty_session_is_no_harm(sessions, load):
    record = json.loads((sessions[0] / "session.json").read_text())
    (sessions[0] / "session.json").write_text(json.dumps(record | {"status": "running"}))
    (sessions[0] / "trials.csv").write_text(lines_of(sessions[0])[0])
    study = load(same_person=["sim9"], pool_despite=["refresh_hz", "refersh"])
    assert [notice.split(",")[0].split()[-1] for notice in study.notices] == ["sim9", "refersh"] and not study.damaged


def test_rows_pasted_twice_or_from_another_session_are_not_counted(sessions, load):
    own, other = map(lines_of, sessions)
    (sessions[0] / "trials.csv").write_text("".join([*own[:9], *other[3:8], *own[9:], *own[4:7]]))
    study = load()
    assert counts(study) == {"sim01": 24, "sim02": 24} and not study.damaged
    assert "5 rows of another participant" in study.notices[0] and "3 rows pasted twice" in study.notices[1]
    (sessions[0] / "trials.csv").write_text("".join([*own, *(line.replace("sim02", "sim01") for line in other[3:8])]))
    assert "attempt 3 is on line 4 too" in load().damaged[0]
    (sessions[0] / "trials.csv").write_text("".join(other))
    assert "participant is 'sim02', but sim01 in session.json" in load().damaged[0]


@pytest.mark.parametrize("columns", [slice(None), ["task", "participant", "phase", "n_dots", "response"]])
def test_a_table_of_all_sessions_displaces_none_and_adds_only_what_is_new(sessions, load, columns):
    table = pd.concat([pd.read_csv(folder / "trials.csv") for folder in sessions])
    table = pd.concat([table, table[2:8].assign(participant="new")]).loc[:, columns].assign(source="simulated")
    table.to_csv(SESSIONS / "trials.csv", index=False)
    study = load(pool_despite=["condition"])
    assert study.used.groupby("session").size().to_dict() == {"trials.csv": 6} | {one.name: 24 for one in sessions}
    assert "trials.csv: left out 52 trials already in 2 other files." in study.notices


def test_timed_rows_that_a_table_has_twice_or_shares_with_a_sorted_copy_count_once(load, rng):
    table = estimates(2, rng).assign(rt_s=rng.uniform(0.4, 3, 120).round(4))
    pd.concat([table, table[10:30]]).to_csv("a.csv", index=False)
    table.sort_values("n_dots")[5:].to_csv("b.csv", index=False)
    assert counts(load(["a.csv", "b.csv"])) == {"p00": 60, "p01": 60}


@pytest.mark.skipif(os.name == "nt", reason="Windows lets only an administrator make a link")
def test_a_link_is_followed_and_a_fuller_conflicted_copy_is_used(sessions, load):
    shutil.move(sessions[1], "elsewhere")
    sessions[1].symlink_to(Path("elsewhere").resolve())
    (SESSIONS / "loop").symlink_to(SESSIONS.resolve())
    (SESSIONS / "sim03_number_1").symlink_to("unplugged")
    (SESSIONS / "p09.csv").write_text("task")
    whole, record = lines_of(sessions[0]), json.loads((sessions[0] / "session.json").read_text())
    (sessions[0] / "trials (Anna's conflicted copy).csv").write_text("".join(whole))
    (sessions[0] / "trials.csv").write_text("".join(whole[:9]))
    (sessions[0] / "session.json").write_text(json.dumps(record | {"status": "running"}))
    study = load()
    assert counts(study) == {"sim01": 24, "sim02": 24}
    for notice, part in zip(study.notices, ("sim03_number_1 leads nowhere", "p09.csv", "8 of its 26"), strict=True):
        assert part in notice and "Anna" not in notice


def test_no_folder_of_the_users_reaches_the_results(sessions, analyse):
    shutil.copytree(sessions[0], "Secret one/Secret backup of sim01")
    shutil.copytree(sessions[1], "Secret two/Secret broken")
    Path("Secret two/Secret broken/dots.csv").unlink()
    rows = "task,participant,n_dots,response,source,picture\n" + "number,sim02,9,%s,simulated,/home/Secret/a.png\n"
    for name, answer in (("Secret one", 7), ("Secret two", "x")):
        Path(name, "trials.csv").write_text(rows % answer)
    results = analyse(SESSIONS.resolve(), Path("Secret one").resolve(), "Secret two")
    assert len(results.damaged) == 2
    assert [path for path in Path("out").rglob("*.*") if path.is_file() and b"Secret" in path.read_bytes()] == []


def test_each_exclusion_of_a_person_is_a_notice(load, rng):
    table = estimates(5, rng).assign(source="real", valid=1)
    table.loc[table.participant == "p02", "source"] = "pilot"
    table.loc[table.participant == "p03", "valid"] = 0
    assert load(table[:-55], exclude={"participants": ["P1", "p044"], "min_trials": 6}).notices == [
        "The config excludes 1 participant: p01.",
        "The pilot data of p02 are left out, as there are real data.",
        "The config excludes the participant p044, but there is none of that name. Did you mean p04?",
        "Left out of number, with fewer than 6 usable trials: p04.",
        "In number, no usable trial is left of p03.",
    ]


def test_a_random_responder_is_left_out_and_named_unless_the_config_keeps_them(load, rng):
    table = estimates(8, rng)
    table.loc[table.participant == "p03", "response"] = rng.uniform(1, 40, 60)
    study = load(table)
    assert "p03" not in counts(study) and "do not follow the stimulus while the others' do: p03" in study.notices[0]
    study = load(table, exclude={"guessing": False})
    assert "p03" in counts(study) and "answers of p03 do not clearly follow" in study.notices[0]


def test_nearly_every_guesser_is_found_and_no_noisy_or_steady_observer_is_removed(rng):
    table = pd.concat(
        [estimates(300, rng), estimates(200, rng, cv=0.6).assign(participant=lambda t: "n" + t.participant)]
    )
    guessing = estimates(100, rng).assign(participant=lambda t: "g" + t.participant, response=rng.uniform(1, 40, 6000))
    table = pd.concat(
        [table, guessing, estimates(1, rng).assign(participant="steady", response=3.0)], ignore_index=True
    )
    found = guessers(table.participant, table.n_dots, table.response, table[[]])
    assert all(name.startswith("g") for name in found.surely) and len(found.surely) >= 75
    assert sum(name.startswith("g") for name in found.surely + found.perhaps) >= 95 and "steady" in found.perhaps


@pytest.mark.parametrize("task", ["groups", "number", "proportion"])
def test_no_one_in_other_labs_data_is_taken_for_a_guesser(human_data, shipped, task):
    trials = load_study(human_data / task, shipped.analysis).trials
    assert not trials.excluded.str.contains("follow").any()
