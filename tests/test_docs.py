"""The manual's commands, configs and Python examples, run as they are written on a study that is cut down in size."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import dotlab as dotlab_package
from dotlab.experiments.config import load_config
from dotlab.experiments.rig.requirements import task_problems
from dotlab.experiments.session.simulate import simulate
from dotlab.stimuli.features import FEATURES
from tests.studies import write_config
from tests.window import ROOT, until

PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def examples(text):
    """The language, the file name if there is one, and the text of each example."""
    return re.findall(r"^ *```(\w+) ?(.*)\n((?s:.*?))^ *```$", text, re.M)


def blocks(page):
    return examples(text_of(page))


def commands(text):
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.split()[:1] == ["dotlab"]]


def try_config(text):
    """Every task could run on the configured rig, and each one that the example names does run."""
    changes = YAML(typ="safe").load(text)
    config = load_config(write_config(Path(), **changes)).in_folder(Path("example"))
    assert not [problem for task in config.tasks for problem in task_problems(config, task, config.monitor.refresh_hz)]
    for task in changes.get("tasks", ()):
        simulate(config, task, 1, config.data("sessions"), trial_limit=2)
    shutil.rmtree("example", ignore_errors=True)


def runnable(page):
    return any(language == "python" or commands(text) or "# config.yaml" in text for language, _, text in blocks(page))


@pytest.mark.parametrize("page", sorted(set(filter(runnable, PAGES)) - {"README.md", "running.md", "recipes.md"}))
def test_a_pages_examples_run(page, small, dotlab):
    """A config holds for the commands of its part of the page."""
    for part in text_of(page).split("\n## "):
        small()
        for language, name, text in examples(part):
            if language == "csv":
                Path(name).write_text(text, encoding="utf-8")
            elif text.startswith("# config.yaml"):
                try_config(text)
            elif language == "yaml" and text.startswith("# "):
                Path(text.split()[1]).write_text(text, encoding="utf-8")
            elif language == "python":
                subprocess.run([sys.executable, "-c", text], env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
            for arguments in commands(text):
                done = dotlab(*arguments)
                assert done.status == 0, (arguments, done.err)


@pytest.mark.window
def test_the_readme_and_the_assistants_guide_run_with_a_robot_that_is_interrupted(small, screen):
    lines = [line for page in ("running.md", "README.md") for _, _, text in blocks(page) for line in commands(text)]
    small()
    for arguments in dict.fromkeys(map(tuple, lines)):
        if arguments[0] == "session":
            before, process = len(screen.rows()), screen.start(*arguments, "--robot")
            until(lambda p=process, before=before: len(screen.rows()) > before or p.poll() is not None, "a trial")
            process.send_signal(signal.SIGINT)
            assert "stopped, simulated data" in screen.finish(process).stdout, arguments
        elif arguments[0] == "check":
            assert "groups: CANNOT run" in screen.run(*arguments, "--seconds", 3).stdout
        else:
            assert screen.run(*arguments).returncode == 0, arguments


def test_every_public_name_is_documented_and_can_be_imported():
    assert set(dotlab_package.__all__) <= set(re.findall(r"\w+", text_of("python.md")))
    assert all(getattr(dotlab_package, name) is not None for name in dotlab_package.__all__)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def test_every_feature_and_every_column_of_a_session_is_documented(small):
    assert set(FEATURES) <= set(re.findall(r"`(\w+)`", text_of("stimuli.md")))
    for task in ("number", "proportion"):
        folder = simulate(small(), task, 1, "sessions", trial_limit=1)[0]
        columns = {name for path in folder.glob("*.csv") for name in path.read_text().split("\n")[0].split(",")}
        assert columns <= set(re.findall(r"`(\w+)`", text_of("formats.md")))
