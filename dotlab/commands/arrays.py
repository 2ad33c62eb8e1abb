"""The commands that make and measure arrays."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dotlab.commands.options import ConfigFile, Preset, load


def stimuli(
    names: Annotated[list[str] | None, Argument(metavar="[SET]...", help="Default: every set of every task.")] = None,
    seed: Annotated[int | None, Option(min=0, help="In place of the recipe's seed.")] = None,
    out: Annotated[Path | None, Option(help="Default: data/stimuli.")] = None,
    png: Annotated[bool, Option("--png", help="Export each array as the window shows it.")] = False,
    svg: Annotated[bool, Option("--svg", help="Export each array as a vector drawing.")] = False,
    groups: Annotated[bool, Option("--groups", help="Count the groups of proportion displays too.")] = False,
    verify: Annotated[bool, Option("--verify", help="Check that stored sets are intact and regenerate.")] = False,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Generate or verify stimulus sets."""
    from dotlab.experiments.stimulus_sets import make_sets, verify_sets

    loaded = load(config, preset)
    out = out or loaded.data("stimuli")
    if verify:
        lines = verify_sets(loaded, names or [], out)
    else:
        suffixes = [suffix for suffix, on in (("png", png), ("svg", svg)) if on]
        lines = make_sets(loaded, names or [], seed, out, suffixes, groups)
    for line in lines:
        print(line, flush=True)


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
    from dotlab.analysis.measure import measure as measure_arrays
    from dotlab.tables import records_text

    settings = load(config).analysis.changed(window_deg=window, occupancy_radius_deg=radius)
    print(records_text(measure_arrays(dots, settings, threshold, count_factor, power_law)), end="")


COMMANDS = [stimuli, measure]
