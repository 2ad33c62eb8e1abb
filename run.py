"""dotlab's command line. Each command imports its package only when it runs, so that --help is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from stimuli.errors import InputError
from stimuli.workers import tune_process, warm_up

if TYPE_CHECKING:
    from experiments.config import Config

app = typer.Typer(
    help="Dot-array experiments on how people see number, from stimulus to report.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

ConfigFile = Annotated[Path | None, Option("--config", help="Default: config.yaml here, or else the shipped one.")]
Preset = Annotated[str | None, Option(help="A preset of the config, such as controlled or separating.")]
TaskName = Annotated[str, Argument(help="groups, number, number-feedback or proportion.", show_default=False)]
Attribute = Annotated[str | None, Option(help="For proportion: color or orientation.")]
Total = Annotated[int | None, Option(min=1, help="For proportion: the number of elements.")]
Trials = Annotated[int | None, Option(min=1, help="Run only this many trials, and at most as many of practice.")]


def _load(path: Path | None, preset: str | None = None) -> "Config":
    from experiments.config import load_config

    return load_config(path, preset)


def _condition(attribute: str | None, total: int | None) -> dict[str, Any]:
    given = {"attribute": attribute and attribute.casefold().replace("colour", "color"), "total": total}
    return {name: value for name, value in given.items() if value}


@app.callback(invoke_without_command=True)
def start(context: typer.Context, config: ConfigFile = None, preset: Preset = None) -> None:
    if context.invoked_subcommand:
        if config or preset:
            raise InputError("Put --config and --preset after the command's name.")
        return
    from experiments.live import has_screen

    if not has_screen():
        print(context.get_help())
        return
    from experiments.dialog import run_from_dialog

    run_from_dialog(_load(config, preset))


@app.command()
def demo(
    out: Annotated[Path, Option(help="The folder for everything.")] = Path("data/demo"), config: ConfigFile = None
) -> None:
    """Simulate all four tasks and write a report, with no screen."""
    warm_up("analysis.analyze")
    from analysis.demo import run_demo

    results, recovered = run_demo(_load(config), out)
    print(f"{'Simulated observers':36}  given  recovered [95% interval]")
    for one in recovered:
        print(f"{one.what:36} {one.given: 6.2f}  {one.found: .2f}")
    print(f"Report: {results.report}")


@app.command()
def init(folder: Path, config: ConfigFile = None) -> None:
    """Start a study folder with its own commented config.yaml."""
    from experiments.config import start_study

    print(f"Edit {start_study(folder, config)}, beginning with the monitor. Then run `dotlab check` in that folder.")


@app.command()
def check(
    bar_mm: Annotated[float | None, Option(min=1, help="The bar's length, if you have measured it before.")] = None,
    seconds: Annotated[float, Option(min=3, max=3600, help="About how long to test for.")] = 50,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Test this rig and say whether it can run each task."""
    from experiments.check import run_check, verdict_text

    result, folder = run_check(_load(config, preset), seconds, bar_mm)
    print(f"{verdict_text(result)}\nSaved in {folder}")
    raise typer.Exit(1 if any(map(result.problems_for, result.tasks)) else 0)


@app.command()
def stimuli(
    name: Annotated[str | None, Argument(metavar="[SET]", help="Default: every set that a task uses.")] = None,
    seed: Annotated[int | None, Option(min=0, help="In place of the recipe's seed.")] = None,
    out: Annotated[Path | None, Option(help="Default: data/stimuli.")] = None,
    png: Annotated[bool, Option("--png", help="Export each array as the window shows it.")] = False,
    svg: Annotated[bool, Option("--svg", help="Export each array as a vector drawing.")] = False,
    verify: Annotated[bool, Option("--verify", help="Check that stored sets are intact and regenerate.")] = False,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Generate or verify stimulus sets."""
    from experiments.stimulus_sets import make_sets, verify_sets

    loaded = _load(config, preset)
    out = out or loaded.data("stimuli")
    if verify:
        lines = verify_sets(loaded, name, out)
    else:
        lines = make_sets(loaded, name, seed, out, [suffix for suffix, on in (("png", png), ("svg", svg)) if on])
    for line in lines:
        print(line, flush=True)


@app.command()
def session(
    task: TaskName,
    participant: Annotated[str, Option(help="Letters, digits, - and _.", show_default=False)],
    out: Annotated[Path | None, Option(help="Default: data/sessions.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue this participant's unfinished session.")] = False,
    new: Annotated[bool, Option("--new", help="Start a further session for an ID that is in use.")] = False,
    pilot: Annotated[bool, Option("--pilot", help="Run in a window on any computer, as pilot data.")] = False,
    robot: Annotated[bool, Option("--robot", help="Let a simulated observer answer, as simulated data.")] = False,
    trials: Trials = None,
    attribute: Attribute = None,
    total: Total = None,
    seed: Annotated[int | None, Option(min=0, help="For the order of trials. Default: a new one.")] = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Run a participant in a PsychoPy window."""
    from experiments.enrolment import AlreadyEnrolled, Request, settled
    from experiments.live import run_live

    def ask(reuse: AlreadyEnrolled) -> str | None:
        if not sys.stdin or not sys.stdin.isatty():
            return None
        return input(f"{reuse.situation}\nType {' or '.join(reuse.choices)}, or nothing to cancel: ").strip().lower()

    loaded = _load(config, preset)
    out = out or loaded.data("sessions")
    source = "simulated" if robot else "pilot" if pilot else "real"
    request = Request(task, participant, source, _condition(attribute, total), resume, new, trials, seed)  # type: ignore[arg-type]
    done = run_live(loaded, settled(request, loaded.task(task).conditions(), out, ask), out, windowed=pilot)
    from experiments.summary import summarise

    print(summarise(done))
    raise typer.Exit(0 if done.record.status == "complete" else 1)


@app.command()
def simulate(
    task: TaskName,
    participants: Annotated[int, Option(help="How many observers to add.")] = 1,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[Path | None, Option(help="Default: data/sessions.")] = None,
    trials: Trials = None,
    attribute: Attribute = None,
    total: Total = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Write sessions of simulated observers, with no window."""
    from experiments.simulate import simulate

    loaded = _load(config, preset)
    out = out or loaded.data("sessions")
    folders = simulate(loaded, task, participants, out, seed, _condition(attribute, total), trials)
    print(f"Simulated sessions written to {out}: {len(folders)}")


@app.command()
def measure(
    dots: Annotated[Path, Argument(help="A table of array, x_deg and y_deg.", show_default=False)],
    window: Annotated[float | None, Option(help="The window's diameter in degrees.")] = None,
    radius: Annotated[float | None, Option(help="The occupancy radius in degrees.")] = None,
    threshold: Annotated[float | None, Option(min=0, help="Add CODE's count at this threshold.")] = None,
    count_factor: Annotated[float | None, Option(min=0, max=100, help="Add the count-only model.")] = None,
    power_law: Annotated[tuple[float, float] | None, Option(metavar="ALPHA BETA", help="Add its estimate.")] = None,
    config: ConfigFile = None,
) -> None:
    """Print the groups and other features of each array, as CSV."""
    from analysis.measure import measure_file
    from stimuli.tables import records_text

    settings = _load(config).analysis.changed(window_deg=window, occupancy_radius_deg=radius)
    print(records_text(measure_file(dots, settings, threshold, count_factor, power_law)), end="")


@app.command("import")
def import_(
    files: Annotated[list[Path], Argument(help="CSV, TSV or xlsx.", show_default=False)],
    mapping: Annotated[Path | None, Option("--map", help="Without it, one is written to start from.")] = None,
    out: Annotated[Path | None, Option(help="The folder for trials.csv and dots.csv.")] = None,
    config: ConfigFile = None,
) -> None:
    """Turn another program's trial files into dotlab's."""
    from analysis.mapping import describe_columns, write_starter
    from stimuli.tables import read_table

    loaded = _load(config)
    if mapping is None:
        table, mapping = read_table(files[0]), (out or Path()) / "mapping.yaml"
        print("\n".join([f"The columns of {files[0]}:", *describe_columns(table)]))
        write_starter(table, mapping)
        print(f"\nFill in {mapping}, then run this command again with --map {mapping}")
        return
    from analysis.importing import import_files

    out = out or loaded.data("sessions") / files[0].stem
    done = import_files(files, mapping, out)
    print(f"Imported {done.trials} trials into {out} ({done.without_response} without a response).")
    print(f"Participants: {done.participants}. Arrays: {done.arrays}. Rows that are not trials: {done.other_rows}.")


@app.command()
def analyze(
    paths: Annotated[list[Path] | None, Argument(help="Sessions, folders or tables. Default: data/sessions.")] = None,
    out: Annotated[Path | None, Option(help="Default: data/results.")] = None,
    config: ConfigFile = None,
) -> None:
    """Fit all that the data allow, and write a report."""
    warm_up("analysis.analyze")
    from analysis.analyze import analyze

    results = analyze(_load(config), paths or (), out)
    for section in (section for section in results.sections if section.findings):
        print(section.title + f" [{results.source} data]" * (results.source != "real"), *section.findings, sep="\n- ")
    print(f"Report: {results.report}")
    for cause in results.damaged:
        print(f"Left out, as it is damaged: {cause}", file=sys.stderr)
    raise typer.Exit(1 if results.damaged else 0)


@app.command()
def plan(
    task: TaskName,
    participants: Annotated[
        list[int] | None, Option(help="Repeat for each size to try. Default: 1, 5, 10, 20.")
    ] = None,
    trials: Annotated[list[int] | None, Option(help="Trials in a session; repeat for each size to try.")] = None,
    effect: Annotated[
        float | None, Option(min=-2, max=2, help="The clustering effect. Default: the observer's.")
    ] = None,
    spread: Annotated[float, Option(min=0, max=1, help="SD between people of the effect, log window or log β.")] = 0.05,
    search: Annotated[bool, Option("--search", help="For proportion: rank designs that separate the models.")] = False,
    runs: Annotated[int, Option(min=10, max=10_000, help="Simulated studies of each size.")] = 200,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[Path | None, Option(help="Default: data/plans/TASK.")] = None,
    attribute: Attribute = None,
    total: Total = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Simulate a design before it is run: precision, power and model recovery."""
    from analysis.planning import Question, plan, plan_text, save_plan

    loaded = _load(config, preset)
    question = Question(participants or Question.participants, trials or (), runs, spread, effect, seed, search)
    records, out = plan(loaded, task, question, _condition(attribute, total)), out or loaded.data("plans") / task
    save_plan(records, out)
    print(f"{plan_text(records)}\nSimulated; saved with a plot in {out}")


def main(arguments: list[str] | None = None) -> None:
    """A user's mistake gets a line or two and status 2."""
    tune_process()
    # Windows sends redirected output through a code page that has no β.
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", lambda **_: None)(encoding="utf-8")
    try:
        sys.exit(app(arguments, prog_name="dotlab", standalone_mode=False))
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename or 'A file could not be written'}: {error.strerror or error}."
    except typer.Abort:
        sys.exit(130)
    except Exception as error:
        if not hasattr(error, "format_message"):
            raise
        message = f"{error.format_message()} See --help."
    print(message, file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    main()
