"""The commands that bring data in and out."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from dotlab.commands.options import ConfigFile, load


def import_(
    files: Annotated[
        list[Path], Argument(help="CSV, TSV, xlsx or JSON files, or a folder of them.", show_default=False)
    ],
    mapping: Annotated[Path | None, Option("--map", help="Without it, one is written to start from.")] = None,
    out: Annotated[Path | None, Option(help="The folder for trials.csv and dots.csv.")] = None,
    config: ConfigFile = None,
) -> None:
    """Turn another program's trial files into dotlab's."""
    from dotlab.analysis.study.importing import expanded, import_files
    from dotlab.analysis.study.importing.mapping import describe_columns, write_starter
    from dotlab.experiments.session.outputs import note_output
    from dotlab.tables import read_table

    loaded = load(config)
    if mapping is None:
        first = expanded(files)[0]
        table, mapping = read_table(first, tell=print), (out or Path()) / "mapping.yaml"
        print("\n".join([f"The columns of {first}:", *describe_columns(table)]))
        write_starter(table, mapping)
        print(f"\nFill in {mapping}, then run this command again with --map {mapping}")
        return
    out = out or loaded.data("sessions") / expanded(files)[0].stem
    done = import_files(files, mapping, out)
    note_output(loaded, out)
    print(f"Imported {done.trials} trials into {out} ({done.without_response} without a response).")
    print(f"Participants: {done.participants}. Arrays: {done.arrays}. Rows that are not trials: {done.other_rows}.")
    for notice in done.notices:
        print(notice)


def export(
    out: Annotated[Path, Option(help="A new folder, or an earlier export to bring up to date.", show_default=False)],
    paths: Annotated[list[Path] | None, Argument(help="Sessions, folders or tables. Default: data/sessions.")] = None,
    keep: Annotated[list[str] | None, Option(help="A column of your own to export too; repeat for each.")] = None,
    config: ConfigFile = None,
) -> None:
    """Write the study as a BIDS data set, with nothing that identifies a person or a computer."""
    from dotlab.analysis.export import export
    from dotlab.experiments.config import load_config

    done = export(load_config(config, near=paths or ()), out, paths or (), keep or ())
    label = "" if done.source == "real" else " They are simulated, and labelled so."
    print(f"Exported {done.trials} trials into {out}. Participants: {len(done.ids)}.{label}", *done.notices, sep="\n")
    if renamed := [f"{old} is {new}" for old, new in done.ids.items() if old != new]:
        print(f"The IDs may identify someone, so they were replaced. This key is saved nowhere: {', '.join(renamed)}.")
    print(f"Before you deposit it, add the study's name, authors and licence to {out / 'dataset_description.json'}.")
    for cause in done.damaged:
        print(f"Left out, as it is damaged: {cause}", file=sys.stderr)
    raise Exit(1 if done.damaged else 0)


COMMANDS = [import_, export]
