import compileall
import subprocess
import sys
import time
from pathlib import Path

from tests.window import ROOT


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def mean_s(function, inputs):
    """Seconds for each input, after one unmeasured call."""
    function(inputs[-1])
    return timed(lambda: [function(one) for one in inputs])[0] / len(inputs)


def command(*arguments, root=ROOT):
    return [sys.executable, root / "run.py", *map(str, arguments)]


def command_s(*arguments, env=None, root=ROOT):
    line = command(*arguments, root=root)
    return timed(lambda: subprocess.run(line, env=env, capture_output=True, check=True))[0]


def first_release():
    """Release 0.1.0, unpacked from this repository's history."""
    folder = Path("release").resolve()
    folder.mkdir()
    packed = subprocess.check_output(["git", "-C", ROOT, "archive", "11b3f27"])
    subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
    for root in (folder, *(ROOT / name for name in ("dotlab", "models", "stimuli", "experiments", "analysis"))):
        compileall.compile_dir(root, quiet=2)
    return folder


def seconds(value):
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.3g} ms"


def say(what, result):
    print(f"  {what:58} {result}", flush=True)


def versus(what, ours_s, peer, peer_s):
    say(what, f"ours {seconds(ours_s)}, {peer} {seconds(peer_s)}, ratio {peer_s / ours_s:.1f}")
