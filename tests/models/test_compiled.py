import signal
import subprocess
import sys

import pytest

from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.descent import tightest

# A loop that is loaded or compiled for new types gains a signature.
LATER_USE = """
import gc
import numba
import numpy as np
from dotlab.models.compiled import compile_all

def signatures():
    return {(loop.__name__, str(types)) for loop in loops for types in loop.signatures}

compile_all()
loops = [one for one in gc.get_objects() if type(one) is numba.core.registry.CPUDispatcher]
before = signatures()
from dotlab.models.geometry.window.search import count_curve, group_dots
xy = np.random.default_rng(0).uniform(0, 20, (200, 2))
xy.flags.writeable = False
group_dots(xy, 4, 10**8), group_dots(xy[:50], 5.5), count_curve(xy[:70], 10**6)
assert before and signatures() == before, signatures() - before
"""


def test_after_compile_all_the_window_model_compiles_nothing(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-c", LATER_USE], cwd=pytestconfig.rootpath, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_a_command_that_searches_and_draws_nothing_loads_neither_numba_nor_matplotlib(pytestconfig):
    script = (
        "import sys, dotlab.analysis.analyze, dotlab.experiments.session.simulate\n"
        "assert not {'numba', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, check=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_ctrl_c_during_a_compiled_loop_is_still_ctrl_c(rng):
    xy = rng.uniform(0, 20, (2000, 2))
    tightest(xy, xy[:9], 0.0, 1, Budget(10**9))
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
    with pytest.raises(KeyboardInterrupt):
        while True:
            tightest(xy, xy[:9], 0.0, 10**6, Budget(10**8))
    signal.signal(signal.SIGVTALRM, before)
