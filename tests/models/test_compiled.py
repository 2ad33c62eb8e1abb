import subprocess
import sys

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
