"""Where dotlab cannot work, it says so at once, with the remedy."""

import runpy
import sys

import pytest

from tests.window import ROOT


@pytest.mark.parametrize(
    ("system", "machine", "release", "python", "job", "remedy"),
    [
        ("Darwin", "x86_64", "15.1", "3.14.2", "demo", "Intel Mac"),
        ("Darwin", "arm64", "13.6.1", "3.14.2", "install", "Update macOS"),
        ("Darwin", "arm64", "15.1", "3.9.6", "demo", "python3.14"),
        ("Windows", "AMD64", "", "3.11.9", "install", "delete that folder first.*py -3.14"),
        ("Windows", "AMD64", "", "3.15.1", "install", "psychtoolbox.*py -3.14"),
        ("Linux", "x86_64", "2.31", "3.14.2", "install", "glibc 2.34"),
        ("Linux", "x86_64", "2.31", "3.14.2", "demo", None),
        ("Darwin", "arm64", "14.0", "3.14.2", "install", None),
        ("Darwin", "arm64", "10.16", "3.14.2", "install", None),
        ("Windows", "AMD64", "", "3.14.2", "install", None),
        ("Windows", "AMD64", "", "3.15.1", "demo", None),
        ("Linux", "x86_64", "2.36", "3.14.2", "test", None),
    ],
)
def test_set_up_refuses_before_it_installs_anything(
    monkeypatch, tmp_path, system, machine, release, python, job, remedy
):
    main, commands = runpy.run_path(str(ROOT / ".ci" / "bootstrap.py"))["main"], []
    for name, answer in {
        "system": system,
        "machine": machine,
        "mac_ver": (release,),
        "libc_ver": ("", release),
    }.items():
        monkeypatch.setattr(f"platform.{name}", lambda answer=answer: answer)
    (tmp_path / "pyvenv.cfg").write_text(f"home = /usr/bin\nversion = {python}\n")
    main.__globals__.update(
        BIN=tmp_path / "bin",
        run=lambda *command: commands.append(command),
        install_debian_packages=commands.append,
        lint=lambda: None,
    )
    if remedy:
        with pytest.raises(SystemExit, match=remedy):
            main(job)
        assert not commands
    else:
        main(job)
        assert "compile_all()" in str(commands)
        assert ("--group=sessions" in str(commands)) == (job != "demo")


@pytest.mark.parametrize("arguments", [["check"], ["session", "groups", "--participant", "p"], []])
def test_without_psychopy_each_way_to_a_window_says_what_it_needs(dotlab, monkeypatch, tmp_path, arguments):
    monkeypatch.setitem(sys.modules, "psychopy", None)
    monkeypatch.setenv("DISPLAY", ":0")
    done = dotlab(*arguments)
    assert done.status == 2 and "PsychoPy" in done.err and "Python 3.14" in done.err
    assert not list(tmp_path.iterdir())
