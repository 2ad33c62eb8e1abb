"""A trial: all that the one session loop needs to show it, take its answer and write its row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from dotlab.experiments.responses.response import Answer, Response
from dotlab.experiments.tasks.scene import Placed, Scene
from dotlab.stimuli.elements import Array
from dotlab.stimuli.view import View

STIMULUS, MASK = "stimulus", "mask"


@dataclass(frozen=True)
class Screen:
    """Its duration must be exact. A trial's screens have different names, and the first is `stimulus`."""

    name: str
    scene: Scene
    duration_ms: float

    @classmethod
    def of(cls, name: str, array: Array | None, view: View, duration_ms: float) -> Screen:
        """One field at fixation. With no array it is a gap."""
        return cls(name, Scene((Placed(array, view),)), duration_ms)


@dataclass(frozen=True, eq=False)
class Trial:
    """A kind of task fills in the fields down to `chooser`; the session's design fills in the rest."""

    screens: tuple[Screen, ...]
    response: Response
    instructions: str
    # Its own cells of trials.csv. An array is written by its name.
    columns: Mapping[str, Array | str | float]
    # A simulated observer's answer.
    observer: Callable[[np.random.Generator], Answer]
    practice: bool = False
    # The right answer, if there is one.
    truth: Answer | None = None
    # What the scores of sensible answers rise with, if that is not the score of the truth.
    signal: float | None = None
    chooser: Chooser | None = None

    id: str = ""
    levels: Mapping[str, str] = field(default_factory=dict)
    block: int = 1
    ready_ms: float = 0.0
    feedback_ms: float = 0.0

    @property
    def view(self) -> View:
        """The appearance of its surround, its texts and its response."""
        return self.screens[0].scene.fields[0].view

    @property
    def last_stimulus(self) -> str:
        """The screen from whose onset a key counts and the response time runs."""
        return [screen.name for screen in self.screens if screen.name.startswith(STIMULUS)][-1]

    @property
    def ready(self) -> Scene:
        return Scene(self.screens[0].scene.holding(None).fields, ready=True)

    @property
    def blank(self) -> Scene:
        """What follows the last timed screen."""
        return self.screens[-1].scene.holding(None)

    @property
    def arrays(self) -> tuple[Array, ...]:
        """Those to be judged, which leaves out masks."""
        fields = [
            placed for screen in self.screens if not screen.name.startswith(MASK) for placed in screen.scene.fields
        ]
        return tuple(placed.array for placed in fields if placed.array is not None)

    @property
    def expected_score(self) -> float | None:
        if self.signal is not None or self.truth is None:
            return self.signal
        return self.response.score(self.truth)


@dataclass(frozen=True)
class Answered:
    trial: Trial
    answer: Answer


class Chooser(Protocol):
    """Adaptive placement. The main trials that share a chooser are its pool, of which it shows `most_trials`."""

    @property
    def most_trials(self) -> int: ...

    def choose(self, unused: Sequence[Trial], answered: Sequence[Answered]) -> Trial | None:
        """One of `unused`, or None to stop early. It is called between trials, and again in order on a resume.

        `answered` holds the pool's valid trials so far and only grows. The choice must follow from the two
        arguments and the session's seed alone.
        """
