"""The one loop that runs every task, on a real display or a simulated one."""

from collections.abc import Callable

from dotlab.experiments.session.prompter import paragraphs
from dotlab.experiments.session.schedule import Outcome, Schedule
from dotlab.experiments.session.settings import fill
from dotlab.experiments.session.stage import Attempt, Stage
from dotlab.experiments.tasks.trial import Trial


def run_trials(
    stage: Stage, schedule: Schedule, save: Callable[[Trial, Attempt], None], break_every: int, pause_after: int
) -> None:
    """Run until the schedule is empty, saving each trial before the next begins. May raise Stopped."""
    texts, prompter = stage.texts, stage.prompter

    def announce(*news: str) -> None:
        prompter.ask(paragraphs(*news), ["space"], texts.proceed)

    failures, rested_at = 0, schedule.done
    if trial := schedule.next:
        stage.dress(trial)
        announce(trial.instructions, texts.practice if trial.practice else "")
    while trial:
        attempt = stage.run_trial(trial)
        save(trial, attempt)
        schedule.record(attempt.outcome, attempt.answer)
        if attempt.answer is not None:
            stage.give_feedback(trial, attempt.answer)
        last, trial = trial, schedule.next
        if not trial:
            break
        prompter.idle()
        prompter.settle()
        failures = failures + 1 if attempt.outcome in (Outcome.MISTIMED, Outcome.UNANSWERED) else 0
        if failures >= pause_after:
            prompter.ask(texts.mistimed if attempt.outcome == Outcome.MISTIMED else texts.unanswered, ["return"])
            failures = 0
        new_block, news = trial.block != last.block, []
        due = new_block or schedule.done % break_every == 0
        if due and schedule.done > rested_at:
            rested_at = schedule.done
            news.append(fill(texts.rest, done=schedule.done, total=schedule.total))
        if new_block or trial.instructions != last.instructions:
            news.append(trial.instructions)
        if trial.practice != last.practice:
            news.append(texts.practice if trial.practice else texts.main)
        if news:
            stage.dress(trial)
            announce(*news)
