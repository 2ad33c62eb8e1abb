import json
import os
import platform
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from dotlab.analysis.cache import Cache
from dotlab.analysis.export import export
from dotlab.analysis.fitting import fit_study
from dotlab.analysis.study.loading import load_study
from dotlab.errors import InputError
from dotlab.experiments.config import load_config
from dotlab.experiments.rig.system import computer_id
from dotlab.experiments.session.simulate import simulate
from dotlab.stimuli.sets import generate
from tests.studies import run_watched
from tests.window import ROOT

SESSIONS = Path("data/sessions")
FACTORS = {"number": {"factors": {"exposure": {"long": {"durations_ms": [500]}, "brief": {"durations_ms": [50]}}}}}


def validator_errors(folder):
    if not os.environ.get("CI"):
        pytest.importorskip("bids_validator_deno")
    import bids_validator_deno
    from deno import find_deno_bin

    bundle = Path(bids_validator_deno.__file__).with_name("bids-validator.js")
    permissions = ["--allow-read", "--allow-env", "--allow-write", "--allow-sys=osRelease", "--deny-net"]
    done = subprocess.run(
        [find_deno_bin(), "run", *permissions, bundle, folder, "--format", "json"],
        capture_output=True,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
    )
    return [issue for issue in json.loads(done.stdout)["issues"]["issues"] if issue["severity"] == "error"]


def fits(path, config):
    return fit_study(load_study(path, config.analysis), config.analysis, Cache())


def everything_in(folder):
    return "\n".join(
        f"{path}\n{path.read_text(encoding='utf-8')}" for path in Path(folder).rglob("*") if path.is_file()
    )


def bare_table(people):
    rows = [
        f"number;{who};{n};{n * 0.7 + (n * at) % 5:.1f};{ms + at / 10};2026-03-04;{age};{group};{n % 3}".replace(
            ".", ","
        )
        for at, (who, age, group) in enumerate(people)
        for ms in (100, 900)
        for n in range(8, 32, 2)
    ]
    rows[3] = rows[3].replace(";14;9,8;", ";14;-4;")
    header = "task;participant;n_dots;response;duration_ms;date;age;group;confidence\n"
    Path("t.csv").write_text(header + "\n".join(rows), encoding="utf-8")


def test_an_export_is_valid_bids_gives_the_same_results_and_regenerates_its_stimuli(small, dotlab):
    config = small(tasks=FACTORS, analysis={"compare": ["group"], "exclude": {"participants": ["sim05"]}})
    simulate(config, "number", 5, SESSIONS)
    simulate(config, "groups", 1, SESSIONS)
    simulate(config, "proportion", 1, SESSIONS, condition={"total": 9})
    people = "".join(f"sim0{at},{20 + at},weiblich,both,{'ba'[at % 2]}\n" for at in range(1, 6))
    Path("data/participants.csv").write_text("participant,age,sex,handedness,group\n" + people)
    assert dotlab("export", "--out", "bids").status == 0
    assert validator_errors("bids") == []
    assert "SIMULATED" in Path("bids/README").read_text() and "sim05" not in everything_in("bids")
    exported = load_config(near=["bids"])
    before, after = fits(SESSIONS, config), fits("bids", exported)
    assert exported.file.resolve() == Path("bids/config.yaml").resolve()
    assert {"exposure", "group"} <= set(before.contrasts.factor)
    for name in ("estimates", "findings", "contrasts"):
        pd.testing.assert_frame_equal(getattr(after, name), getattr(before, name))
    for name in ("dots", "color", "orientation"):
        assert generate(exported.blueprint(name)).checksum == config.stimulus_set(name).checksum
    for table in Path("bids").rglob("*.tsv"):
        described = json.loads(table.with_suffix(".json").read_text(encoding="utf-8"))
        assert set(table.read_text().split("\n")[0].split("\t")) - set(described) <= {"participant_id", "stim_file"}
    assert dotlab("analyze", "bids", "--out", "again").status == 0
    assert len(load_study(".", config.analysis).files) == 8  # an export within the study is not read with it


def test_sessions_of_format_1_are_exported_with_a_config_that_loads(shipped):
    stored = ROOT / "tests" / "formats" / "1"
    export(shipped, "bids", [stored])
    config = load_config("bids")
    assert config.tasks["proportion"].totals == [9] and list(config.stimuli["orientation"].levels) == [9]
    columns = ["task", "participant", "array_key", "response", "chose_a", "rt_s", "excluded"]
    before, after = (load_study(path, config.analysis).trials[columns] for path in (stored, "bids"))
    pd.testing.assert_frame_equal(after, before)


def test_nothing_in_an_export_names_a_person_a_day_or_a_computer(small, tmp_path):
    config = small(session={"texts": {"closing": "Write to anna.k@uni.example"}})
    real = run_watched(config, "number", participant="JaneDoe", experimenter="Anna Kern")[0].place.folder
    pilot = run_watched(config, "number", participant="pilot9")[0].place.folder
    for folder, source in ((real, "real"), (pilot, "pilot")):
        record = json.loads((folder / "session.json").read_text(encoding="utf-8"))
        (folder / "session.json").write_text(json.dumps(record | {"source": source, "note": "has a cold"}))
    Path("data/participants.csv").write_text("participant,age,street\nJaneDoe,93,Elm Road\n")
    done, text = export(config, "bids"), everything_in("bids")
    assert done.ids == {"JaneDoe": "p01"} and "SIMULATED" not in text
    secrets = ["Jane", "Anna", "anna.k", "cold", "Elm", "pilot9", str(tmp_path), computer_id(), platform.version()]
    assert [word for word in [*secrets, record["runs"][0]["started"][:10]] if word in text] == []
    assert pd.read_csv("bids/participants.tsv", sep="\t").age.tolist() == [89]
    with pytest.raises(InputError, match="only pilot data"):
        export(config, "other", [pilot])


def test_a_bare_table_is_exported_with_only_the_columns_that_are_needed_or_asked_for(small):
    config = small(analysis={"compare": ["age"]})
    bare_table([(f"p_{at}", 20 + 3 * at, "x") for at in range(5)])
    assert "date and confidence" in export(config, "bids", ["t.csv"]).notices[-1]
    assert "2026" not in everything_in("bids") and validator_errors("bids") == []
    before, after = fits("t.csv", config), fits("bids", load_config("bids"))
    assert before.study.levels == {"duration_ms": [100, 900]} and "age" in set(before.contrasts.factor)
    pd.testing.assert_frame_equal(after.estimates, before.estimates)
    pd.testing.assert_frame_equal(after.contrasts, before.contrasts)
    bare_table([(f"p_{at}", 20 + 3 * at, "x") for at in range(4)])
    export(config, "bids", ["t.csv"], keep=["Confidence"])
    assert set(load_study("bids", config.analysis).trials.confidence) == {0, 1, 2} and not Path("bids/sub-p4").exists()
    Path("bids/participants.tsv").write_text("participant_id\nnobody\n")
    assert validator_errors("bids")
    with pytest.raises(InputError, match="holds other files"):
        export(config, ".", ["t.csv"])


def test_a_comparison_keeps_its_design_factors_and_visits(small):
    factors = {"masking": {"bare": {"mask_ms": 0}, "masked": {"mask_ms": 200}}}
    protocol = {"tasks": ["comparison"], "visits": ["pre", "post"]}
    config = small(tasks={"comparison": {"factors": factors}}, protocol=protocol)
    simulate(config, "", 1, SESSIONS, trial_limit=8)
    assert export(config, "bids").notices == []
    before, after = (load_study(path, config.analysis) for path in (SESSIONS, "bids"))
    columns = ["visit", "masking", "pair", "shown", "ratio", "congruency", "array_key_a", "array_key_b", "chose_a"]
    pd.testing.assert_frame_equal(after.trials[columns], before.trials[columns])
    assert after.levels == before.levels == {"masking": ["bare", "masked"], "visit": ["pre", "post"]}
