"""What the stage, the schedule and the summary need of any response."""

from abc import ABC, abstractmethod
from typing import ClassVar

from dotlab.experiments.rig.display import Display, Press
from dotlab.stimuli.view import View

Answer = float | str


class Response(ABC):
    """`draft` is what has been entered so far, for an answer that takes several presses."""

    # How long the participant has, from the end of the last timed screen.
    limit_s: float
    # A click counts once the response screen is up; a key counts from the stimulus onset.
    uses_pointer: ClassVar[bool] = False
    # How long the answer is shown back on a trial without feedback.
    echo_ms: ClassVar[float] = 0.0

    @property
    def keys(self) -> tuple[str, ...]:
        """Those that must work, which the rig check asks for."""
        return ()

    def load(self, display: Display, view: View, draft: str) -> list[str]:
        """Load the response screen, and return its layers. The layer `field` is the trial's empty field."""
        return ["field"]

    def load_feedback(self, display: Display, view: View, answer: Answer, truth: Answer | None) -> list[str]:
        """With no `truth`, only the answer is shown."""
        return ["field"]

    def edit(self, draft: str, press: Press) -> str:
        """The draft after a press that gave no answer."""
        return draft

    @abstractmethod
    def read(self, press: Press, view: View, draft: str) -> Answer | None:
        """The answer that this press completes, if any."""

    @abstractmethod
    def presses_for(self, answer: Answer, time_s: float, view: View) -> list[Press]:
        """How a simulated observer gives this answer."""

    def as_given(self, answer: Answer) -> Answer:
        """A simulated observer's answer, as exactly as it can be given."""
        return answer

    def parse(self, cell: str) -> Answer:
        """An answer as trials.csv holds it. Raises a ValueError that says what is wrong with anything else."""
        try:
            return float(cell)
        except ValueError:
            raise ValueError("which is not a number.") from None

    def score(self, answer: Answer) -> float:
        """A number that rises with a trial's `signal` when answers are sensible."""
        return float(answer)
