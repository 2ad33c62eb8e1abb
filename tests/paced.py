"""Runs dotlab with each buffer swap held until the next tick of a clock, as a monitor's vsync would hold it.

PACE_HZ sets the rate. STALL_AT names a stimulus flip, counted from 1, before which 30 ms are lost.
FLIP_LOG names a file that gets the layers of every flip.
"""

import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))


def pace(hz, stall_at=0):
    """Returns the list that will hold the layers of each flip."""
    from dotlab.experiments.rig.psychopy_display import PsychoPyDisplay

    flips, shown = [], [0]
    start, flip = PsychoPyDisplay.__init__, PsychoPyDisplay.flip

    def paced_start(self, window, session):
        swap = window.winHandle.flip

        def paced_swap():
            swap()
            time.sleep(1 / hz - time.perf_counter() % (1 / hz))

        window.winHandle.flip = paced_swap
        start(self, window, session)

    def logged_flip(self, layers):
        flips.append(layers)
        if "stimulus" in layers:
            shown[0] += 1
            time.sleep(0.03 * (shown[0] == stall_at))
        return flip(self, layers)

    PsychoPyDisplay.__init__, PsychoPyDisplay.flip = paced_start, logged_flip
    return flips


if __name__ == "__main__":
    import run

    log = pace(float(os.environ.get("PACE_HZ", 140)), int(os.environ.get("STALL_AT", 0)))
    try:
        run.main()
    finally:
        if "FLIP_LOG" in os.environ:
            Path(os.environ["FLIP_LOG"]).write_text("\n".join("+".join(layers) for layers in log))
