"""A virtual screen, and dotlab as a separate process on it, driven by real key presses and clicks."""

import csv
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ImageGrab

ROOT = Path(__file__).parent.parent
VSYNC = ["bash", ROOT / "tests" / "rig" / "vsync"]


def until(condition, what, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while (found := condition()) is None or found is False:
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.02)
    return found


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Screen:
    def __init__(self, name, folder):
        self.name, self.folder, self.processes = name, folder, []
        home = folder / "home"
        home.mkdir(exist_ok=True)
        cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        self.env = os.environ | {"DISPLAY": name, "HOME": str(home), "XDG_CACHE_HOME": cache, "PSYCHOPYNOPACKAGES": "1"}

    def start(self, *arguments, vsync=(), **env):
        """`vsync` holds the arguments of rig/vsync, which makes each swap wait for a clock as a monitor would."""
        waiting = [*VSYNC, *vsync] if vsync else []
        command = list(map(str, [*waiting, sys.executable, ROOT / "run.py", *arguments]))
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=self.env | env, text=True, **pipes))
        return self.processes[-1]

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def finish(self, process, timeout_s=120):
        out, err = process.communicate(timeout=timeout_s)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def xdotool(self, *arguments):
        return subprocess.run(["xdotool", *map(str, arguments)], env=self.env, capture_output=True, text=True).stdout

    def grab(self, step=1):
        return np.asarray(ImageGrab.grab(xdisplay=self.name).convert("RGB"))[:, ::step].astype(int)

    def wait_for(self, looks_right, what):
        """The first screenshot that passes the test twice in a row, and so is not half drawn."""

        def shot():
            assert self.processes[-1].poll() is None, self.finish(self.processes[-1])
            first = self.grab()
            return first if np.array_equal(first, self.grab()) and looks_right(first) else None

        return until(shot, what)

    def dismiss(self, key="space"):
        """Wait for a message, and press the key until it goes."""
        shown = self.wait_for(is_message, "a message")

        def gone():
            self.xdotool("key", key)
            time.sleep(0.15)
            return not np.array_equal(shown, self.grab())

        until(gone, "the message to go")
        return shown

    def press_until(self, done, what, *actions):
        """Repeat these xdotool actions, as a participant who never looks at the screen."""

        def finished():
            self.xdotool(*actions)
            time.sleep(0.25)
            return done()

        until(finished, what, timeout_s=180)

    def rows(self):
        return [row for path in sorted(self.folder.glob("data/sessions/[!.]*/trials.csv")) for row in rows_of(path)]


def is_message(shot):
    """Dark text on a plain grey, with no field and no number line."""
    dark = shot.max(axis=2) < 60
    plain = (shot == shot[len(shot) // 2, 2]).all(axis=2)
    return bool(shot[len(shot) // 2, 2].min() > 100 and dark.sum() > 300 and plain.mean() > 0.85 and not has_line(shot))


def has_line(shot):
    return bool(shot[0, 0].min() > 100 and (shot[len(shot) * 3 // 4].max(axis=1) < 60).mean() > 0.85)


@contextmanager
def virtual_screen(folder, *sizes_px):
    """With a separate X screen of each size."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-noreset"]
    for number, (width, height) in enumerate(sizes_px or [(1024, 768)]):
        command += ["-screen", str(number), f"{width}x{height}x24"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as pipe:
            screen = Screen(f":{int(pipe.readline())}", folder)
        try:
            yield screen
        finally:
            for process in screen.processes:
                if not process.stdout.closed:
                    process.kill()
                    process.communicate()
            server.terminate()
