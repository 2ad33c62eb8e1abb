"""The columns that all tasks share, what each column means, and the names that a lab's own columns must not take."""

from collections.abc import Iterable

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.paradigm import Reading
from dotlab.stimuli.features import FEATURES

GIVEN = "_given"
# What a bare table may hold in any task.
SHARED = (
    "task", "paradigm", "participant", "given_id", "condition", "visit", "response", "duration_ms", "duration_s",
    "duration_asked_ms", "duration_measured_ms", "frames_dropped", "rt_s", "rt_ms", "phase", "valid", "outcome",
    "source",
)  # fmt: skip
MEANINGS = {
    "session": "The session's folder, or the file that the trial came from",
    "line": "The trial's line in that file",
    "task": "The task's name in the config",
    "paradigm": "What the task is analysed as",
    "participant": "The participant's ID; read it as text. (1) and (2) tell apart two people who had one ID",
    "given_id": "The ID as it was recorded",
    "condition": "The table's own condition, and the settings that set this session apart from others of its task",
    "visit": "The visit, such as pre or post",
    "source": "real, pilot or simulated",
    "array": "The array's name in its session's dots.csv",
    "array_key": "Identifies an array by its elements, across sessions and sets",
    "response": "The answer",
    "duration_ms": "Exposure asked for",
    "duration_s": "Exposure asked for",
    "duration_asked_ms": "Exposure asked for",
    "duration_measured_ms": "Exposure from its onset flip to its offset flip",
    "frames_planned": "The exposure in frames, at the measured refresh rate",
    "frames_dropped": "Frames by which the exposure ran over",
    "rt_s": "Time from stimulus onset to the answer",
    "rt_ms": "Time from stimulus onset to the answer",
    "phase": "practice or main",
    "outcome": "answered, mistimed, unanswered, interrupted, or impossible for an answer that could not be one",
    "valid": "1 if the trial was well timed and answered, else 0",
    "attempt": "The row's place in its session, counted from 1",
    "trial": "Names the trial, and stays the same if it has to be shown again",
    "block": "The block, counted from 1",
    "run": "The sitting, which rises with each resume",
    "press": "The key or click that gave the answer",
    "ready_ms": "Time for which the fixation cross stood before the stimulus",
    "onset_s": "The time of the onset flip, on the clock of its sitting",
    "mask": "The mask's name in dots.csv",
    "mask_array": "The mask's name in dots.csv",
    "pair": "The name of the pair of arrays in its stimulus set",
    "shown": "How the two arrays were shown: side-by-side or sequential",
    "design": "The design that the pair was made by",
    "ratio": "The ratio of the two numbers, as the design names it",
    "congruency": "Whether the array with more dots also has more total area",
    "file": "The file that the trial was imported from",
    "file_line": "The trial's line in that file",
}
_OF_A_SCREEN = {
    "asked_ms": "Time asked for",
    "frames_planned": "Frames planned",
    "measured_ms": "Time from the onset flip to the offset flip",
    "frames_dropped": "Frames run over",
}


def readings() -> list[Reading]:
    return [paradigm.reading for paradigm in paradigms().values()]


def fields_of(reading: Reading) -> list[str]:
    """What a bare table may hold for one paradigm, beyond the shared columns."""
    features = [name + side for name in reading.features if name != "n_dots" for side in reading.sides if side]
    return [*(f"array{side}" for side in reading.sides), *reading.columns, *features]


def all_fields() -> list[str]:
    return list(dict.fromkeys([*SHARED, *(name for reading in readings() for name in fields_of(reading))]))


def taken_names() -> set[str]:
    sides = {"", "_a", "_b", *(side for reading in readings() for side in reading.sides)}
    made = {name + side for name in (*FEATURES, "array", "array_key") for side in sides}
    derived = {name for reading in readings() for name in (*reading.derived, reading.answer)}
    return {"session", "line", "excluded", *all_fields(), *made, *derived}


def meaning(column: str, of: Iterable[Reading]) -> str:
    """As the paradigms in `of` use the column; empty for one of the lab's own."""
    # A paradigm may say how its answer is spelt in a table, yet keep it in a column of another name.
    own = [
        reading.columns.get(column) or reading.derived.get(column)
        for reading in of
        if column != "response" or reading.answer == column
    ]
    if any(own):
        return "; or ".join(dict.fromkeys(filter(None, own)))
    known = MEANINGS | FEATURES
    if column in known:
        return known[column]
    if column.endswith(GIVEN):
        return f"The lab's own column {column.removesuffix(GIVEN)}, renamed because dotlab has one of that name"
    stem, _, side = column.rpartition("_")
    if stem in (*FEATURES, "array", "array_key"):
        return f"{known[stem]}, for the array or the elements called {side}"
    for ending, text in _OF_A_SCREEN.items():
        if column.endswith(f"_{ending}"):
            return f"{text}, for the screen {column.removesuffix(f'_{ending}')}"
    return ""
