from pathlib import Path

import pytest

from dotlab.errors import InputError
from dotlab.experiments.config import load_config


def load(text, **options):
    Path("config.yaml").write_bytes(text.encode())
    return load_config(**options)


def test_a_labs_file_changes_only_what_it_names(shipped):
    config = load("monitor:\n  refresh_hz: 60\nanalysis:\nstimuli:\n  dots: {dot_deg: 0.5}\n")
    assert config.monitor == shipped.monitor.model_copy(update={"refresh_hz": 60})
    assert (config.tasks, config.analysis) == (shipped.tasks, shipped.analysis)
    assert config.stimuli["dots-feedback"].dot_deg == (0.5, 0.5)


def test_a_config_as_people_type_it_reads_like_the_clean_one():
    clean = load("monitor:\n  width_cm: 34.5\nstimuli:\n  dots:\n    field: {shape: ellipse}\n").model_dump()
    typed = "\ufeffMonitor :\r\n  Width_cm: 34,5\r\n\r\nstimuli:\r\n  Dots:\r\n    field: {shape: ' Ellipse'}\r\n"
    assert load(typed).model_dump() == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("monitor: {refresh_hertz: 60}", "monitor: there is no setting refresh_hertz. Did you mean refresh_hz"),
        ("moniter: {}", "Did you mean monitor"),
        ("folder: elsewhere", "no setting folder"),
        ("monitor: {refresh_hz: -5}", "monitor.refresh_hz is -5"),
        ("monitor: {refresh_hz: .nan}", "monitor.refresh_hz"),
        ("monitor: {refresh_hz: true}", "must be a number"),
        ("monitor: 3", "monitor should hold"),
        ("tasks: {groups: {durations_ms: []}}", "tasks.groups.durations_ms"),
        ("tasks: {groups: {stimuli: color}}", "no set of dots"),
        ("tasks: {groups: {like: number}}", "cannot be like"),
        ("tasks: {grups: {mask_ms: 10}}", "tasks.grups: a task needs a kind"),
        ("tasks: {proportion: {totals: [10]}}", "totals holds 10"),
        ("tasks: {proportion: {keys: [f, F]}}", "two different"),
        ("tasks: {proportion: {instructions: {color: Press F}}}", "needs {a_key}"),
        ("stimuli: {dots: {numbers: [35, 5]}}", r"stimuli.dots.numbers.*\[lowest, highest\]"),
        ("stimuli: {dots: {arrays: 99999}}", "over the limit"),
        ("stimuli: {color: {spacing_arcmin: 5}}", "would overlap"),
        ("appearance: {dots: {elements: {dot: [0, 0, 300]}}}", "elements.dot"),
        ("session: {texts: {rest: '{dun}'}}", "{dun} is not one of"),
        ("monitor:\n\tscreen: 1", "line 2"),
        ("monitor: {screen: 1}\nmonitor: {screen: 2}", "line 2"),
        ("- a list", "name: value"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=f"config.yaml.*{message}"):
        load(text)


def test_presets_change_the_tasks_sets():
    assert load_config(preset="controlled").tasks["number"].stimuli == "dots-controlled"
    assert load_config(preset="controlled").tasks["number-feedback"].stimuli == "dots-feedback"
    assert load_config(preset="separating").tasks["proportion"].conditions()[0]["total"] == "mixed"


def test_init_copies_the_commented_config_once(dotlab, shipped):
    assert dotlab("init", "study").status == 0
    assert "# Stimulus sets" in Path("study/config.yaml").read_text(encoding="utf-8")
    assert load_config("study/config.yaml").model_dump() == shipped.model_dump()
    assert dotlab("init", "study").status == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tasks": {"proportion": {"respond_ms": 3}}}, "respond_ms is 3: this is in milliseconds"),
        ({"appearance": {"dots": {"distance_cm": 0.5}}}, "distance_cm is 0.5"),
    ],
)
def test_seconds_and_metres_are_refused(small, changes, message):
    with pytest.raises(InputError, match=message):
        small(**changes)


def test_a_task_that_another_is_like_can_be_removed(small):
    tasks = small(tasks={"groups": None}).tasks
    assert "groups" not in tasks and tasks["number"].mask_ms == 320


def test_init_brings_along_the_tables_that_a_config_names(small, dotlab):
    Path("own.csv").write_text("array,x_deg,y_deg\na,0,0\n")
    small(stimuli={"dots": {"positions": "own.csv"}})
    assert dotlab("init", "copy", "--config", "config.yaml").status == 0
    assert len(load_config("copy/config.yaml").stimulus_set("dots").main) == 1


@pytest.mark.parametrize("name", ["config.yaml", "config.yml", "Config.YAML"])
@pytest.mark.parametrize(
    "near", [".", "study", "study/data", "study/data/sessions", "study/data/sessions/a/trials.csv"]
)
def test_the_config_that_belongs_to_the_data_is_found(name, near):
    Path("study/data/sessions/a").mkdir(parents=True)
    Path("study/data/sessions/a/trials.csv").touch()
    Path("study", name).write_text("analysis: {seed: 7}")
    config = load_config(near=[near])
    assert (config.analysis.seed, config.file, config.data("x")) == (7, Path("study", name), Path("study/data/x"))
    assert load_config().file is None


def test_a_studys_config_holds_inside_its_data_folder(monkeypatch):
    Path("data/sessions").mkdir(parents=True)
    Path("config.yaml").write_text("analysis: {seed: 7}")
    monkeypatch.chdir("data/sessions")
    assert load_config().analysis.seed == 7 and load_config().data("sessions").resolve() == Path.cwd()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a/config.yaml", "a/config.yml"], "both"),
        (["a/config.yaml.txt"], "Rename"),
        (["a/config.yml", "b/config.yml"], "differ"),
    ],
)
def test_no_config_is_passed_over_in_silence(files, message):
    for seed, file in enumerate(map(Path, files)):
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"analysis: {{seed: {seed}}}")
    with pytest.raises(InputError, match=message):
        load_config(near=["a", "b"])


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("factors: {size: [small, large]}", "each level of size needs a name"),
        ("factors: {size: {small: {}}}", "two or more levels"),
        ("factors: {size: {a: {stimuli: dotz}, b: {}}}", "Did you mean dots"),
        ("factors: {time: {a: {duration_ms: 5}, b: {}}}", "factors.time.a.*Did you mean durations_ms"),
        ("factors: {time: {a: {asks: groups}, b: {}}}", "asks holds for a whole session"),
        ("factors: {response: {a: {}, b: {}}}", "own columns"),
        ("factors: {age: {a: {}, b: {}}}", "participants.fields"),
        ("factors: {x: {a: {mask_ms: 0}, b: {}}, y: {c: {mask_ms: 50}, d: {}}}", "both change mask_ms"),
        ("factors: {look: {a: {appearance: {elements: {dot: blu}}}, b: {}}}", "appearance.*elements.dot"),
        ("blocked: [size]", "none of its factors"),
        ("population: {sd: {betta: 1}}", "no setting betta"),
        ("population: {slopes: {aeg: {beta: 1}}}", "Did you mean age"),
    ],
)
def test_a_wrong_factor_is_refused_by_name(task, message):
    with pytest.raises(InputError, match=f"tasks.number.*{message}"):
        load(f"tasks: {{number: {{{task}}}}}")


def test_a_shipped_task_does_not_inherit_factors_but_a_labs_own_does():
    tasks = load("tasks: {number: {factors: {f: {a: , b: }}}, mine: {like: number}}").tasks
    assert list(tasks["mine"].factors) == ["f"] and not tasks["number-feedback"].factors


def test_no_folder_of_the_users_reaches_a_session(tmp_path, small, dotlab):
    Path("private").mkdir()
    Path("private/own.csv").write_text("array,x_deg,y_deg\na,0,0\n")
    small(stimuli={"dots": {"positions": "private/own.csv"}})
    assert dotlab("simulate", "groups").status == 0
    text = Path("data/sessions/sim01_groups_simulated_1/session.json").read_text()
    assert "own.csv" in text and "private" not in text and tmp_path.name not in text
