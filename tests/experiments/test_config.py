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
        ("analysis: {exclude: {participants: [007]}}", "exclude.participants is 7"),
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
