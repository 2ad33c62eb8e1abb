"""The commands of the testing room: the rig check, and the dialog."""

from typing import Annotated

import typer
from typer import Option

from dotlab.commands.options import ConfigFile, Preset, load
from dotlab.errors import InputError


def check(
    bar_mm: Annotated[float | None, Option(min=1, help="The bar's length, if you have measured it before.")] = None,
    seconds: Annotated[float, Option(min=3, max=3600, help="About how long to test for.")] = 50,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Test this rig and say whether it can run each task."""
    from dotlab.experiments.rig.system import require_psychopy

    require_psychopy()
    from dotlab.experiments.rig.check import run_check, verdict_text

    result, folder = run_check(load(config, preset), seconds, bar_mm)
    print(f"{verdict_text(result)}\nSaved in {folder}")
    raise typer.Exit(1 if any(map(result.problems_for, result.tasks)) else 0)


def start(context: typer.Context, config: ConfigFile = None, preset: Preset = None) -> None:
    if context.invoked_subcommand:
        if config or preset:
            raise InputError("Put --config and --preset after the command's name.")
        return
    from dotlab.experiments.rig.system import has_screen, require_psychopy

    if not has_screen():
        print(context.get_help())
        return
    require_psychopy()
    from dotlab.experiments.rig.forms import Forms
    from dotlab.experiments.session.dialog import Desk

    Desk(lambda: load(config, preset), Forms().ask).run()


COMMANDS = [check]
