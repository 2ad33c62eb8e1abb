import subprocess
import sys
import time

from tests.window import ROOT


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def mean_s(function, inputs):
    """Seconds for each input, after one unmeasured call."""
    function(inputs[-1])
    return timed(lambda: [function(one) for one in inputs])[0] / len(inputs)


def command_s(*arguments, env=None):
    command = [sys.executable, ROOT / "run.py", *map(str, arguments)]
    return timed(lambda: subprocess.run(command, env=env, capture_output=True, check=True))[0]


def seconds(value):
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.3g} ms"


def say(what, result):
    print(f"  {what:58} {result}", flush=True)


def versus(what, ours_s, peer, peer_s):
    say(what, f"ours {seconds(ours_s)}, {peer} {seconds(peer_s)}, ratio {peer_s / ours_s:.1f}")
