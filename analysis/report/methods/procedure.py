"""What happened in a task's sessions, from the settings that each of them stored."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from dotlab.analysis.report.methods.stimuli import colour_text
from dotlab.analysis.wording import counted, either, factor_text, levels_text, listed, span
from dotlab.experiments.changes import flattened
from dotlab.experiments.session.records import SessionRecord

Values = Mapping[str, Any]
_LONGEST_VALUE = 30


def procedure_text(records: Sequence[SessionRecord], instruction: str) -> str:
    """What held for only some of the sessions says for how many."""
    sets = listed(dict.fromkeys(name for one in records for name in one.stimulus_sets or [one.stimulus_set]), "or")
    each = [list(_sentences(record, sets)) for record in records]
    place = {sentence: index for own in each for index, sentence in enumerate(own)}
    told = Counter(sorted(chain.from_iterable(each), key=place.__getitem__))
    sentences = [
        f"{sentence}." if count == len(records) else f"{sentence} (in {count} of {len(records)} sessions)."
        for sentence, count in told.items()
    ]
    asked = f"Participants were asked to {instruction}. " if instruction else ""
    opening = f"{asked}The instructions were our own wording, which each session's record holds."
    return " ".join([opening, *sentences, *_sessions(records)])


def _sentences(record: SessionRecord, sets: str) -> Iterator[str]:
    task = record.config["tasks"][record.task]
    yield from _trial(task, record, sets)
    yield _response(task)
    yield (
        f"Feedback gave the right answer for {ms:g} ms" if (ms := task.get("feedback_ms")) else "There was no feedback"
    )
    if task.get("appearance"):
        yield f"The task changed the appearance ({_changes(task['appearance'])})"
    for factor, levels in task.get("factors", {}).items():
        kinds = listed((f"{level} ({_changes(changes) or 'as above'})" for level, changes in levels.items()), "or")
        order = "in blocks whose order was balanced" if factor in task["blocked"] else "interleaved"
        yield f"Over this, {factor_text(factor)} was varied within the session, {order}: {kinds}"
    if task.get("factors") and not task.get("adaptive"):
        yield f"Each array appeared at {task['each_array'].replace('-', ' ')} of the factors"
    if task.get("practice"):
        yield f"Practice differed from the main trials ({_changes(task['practice'])})"
    repeats = record.config["session"]["max_repeats"]
    again = f"shown again later, {counted(repeats, 'time')} at most" if repeats else "not repeated"
    yield f"A break was offered every {task['break_every']} trials, and a trial with a dropped frame was {again}"


def _trial(task: Values, record: SessionRecord, sets: str) -> Iterator[str]:
    durations = task.get("durations_ms") or [task["duration_ms"]] if {"durations_ms", "duration_ms"} & set(task) else []
    ready = task["ready_ms"] if isinstance(task["ready_ms"], list) else [task["ready_ms"]]
    text = f"After a cross of {span(ready)} ms, a display from the set {sets} appeared"
    if durations:
        text += f" for {listed((f'{ms:g}' for ms in durations), 'or')} ms"
    yield text + (", balanced over number" if len(durations) > 1 else "")
    if task.get("arrangement") == "sequential":
        yield f"Its two arrays came one after the other, {task['gap_ms']:g} ms apart"
    elif "arrangement" in task:
        yield f"Its two arrays stood side by side, with centres {task['separation_deg']:g}° apart"
    if any(task.get("offset_deg", ())):
        yield "The field was centred {:g}° right of the cross and {:g}° above it".format(*task["offset_deg"])
    if task.get("mask_ms"):
        yield f"A mask{_mask(record)} followed at once, for {task['mask_ms']:g} ms"
    if adaptive := task.get("adaptive"):
        yield _placement(adaptive)


def _placement(adaptive: Values) -> str:
    text = (
        "Each display was chosen from the set by QUEST+ (Watson, 2017), among those with at least 80% of the greatest "
        "expected information about the parameters of interest. The side with more was balanced, {easy_share:.0%} of "
        "trials showed the easiest displays, none was chosen more than {showings} times, and each condition ended "
        "after {trials} trials"
    )
    if adaptive["precision"]:
        text += ", or from trial {least_trials} on, once the 95% half-width was within {precision:.0%} of the estimate"
    return text.format(**adaptive)


def _mask(record: SessionRecord) -> str:
    recipe = record.config["stimuli"][record.stimulus_set]
    if "masks" not in recipe:
        return " of the same kinds of element"
    colour = colour_text(record.config["appearance"]["dots"]["elements"]["ring"])
    return f" of {recipe['masks']['rings']} overlapping rings ({colour})"


def _response(task: Values) -> str:
    if task.get("response") == "typed":
        return "The answer was typed, with no time limit"
    if "line" in task:
        return "The answer was a click on a continuous line from {} to {}, with no time limit".format(*task["line"])
    if "keys" in task and "respond_ms" in task:
        keys = listed((key.upper() for key in task["keys"]), "or")
        return f"The answer was the key {keys}, within {task['respond_ms']:g} ms; an unanswered trial came again later"
    return "The response was the task's own"


def _changes(changes: Values) -> str:
    """Settings in their own words. The simulated observer is no part of the procedure."""
    parts = []
    for key, value in flattened(dict(changes)).items():
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        name = key.replace(".", " ").replace("_", " ")
        if not key.startswith(("observer", "population")) and value is not None:
            parts.append(f"{name} {text}" if len(text) <= _LONGEST_VALUE else f"other {name}")
    return "; ".join(parts)


def _sessions(records: Sequence[SessionRecord]) -> Iterator[str]:
    practice = either(record.config["stimuli"][record.stimulus_set]["practice"] for record in records)
    cut = "up to " if any(record.trial_limit for record in records) else ""
    trials = span([record.trials_planned for record in records])
    yield f"A session was planned as {trials} trials, after practice on {cut}{practice} other displays."
    in_order = sorted(records, key=lambda one: [str(value).zfill(6) for value in one.condition.values()])
    if len(conditions := dict.fromkeys(levels_text(one.condition, " ") for one in in_order)) > 1:
        yield f"Each condition ({', '.join(conditions)}) had its own session{_order(records)}."
    if len(visits := dict.fromkeys(record.visit for record in records if record.visit)) > 1:
        yield f"The visits were {listed(visits)}."
    if swapped := {
        record.participant for record in records if record.swap_keys and "keys" in record.config["tasks"][record.task]
    }:
        people = len({record.participant for record in records})
        yield f"The keys were swapped for {len(swapped)} of {counted(people, 'participant')}."


def _order(records: Sequence[SessionRecord]) -> str:
    """Only what the sessions' own dates show, since an experimenter may have picked the conditions."""
    orders: dict[str, list[str]] = {}
    for record in sorted((one for one in records if one.runs), key=lambda record: record.runs[0].started):
        orders.setdefault(record.participant, []).append(levels_text(record.condition))
    if records[0].source == "simulated":
        return ""
    return f", in {counted(len(set(map(tuple, orders.values()))), 'order')} over the participants"
