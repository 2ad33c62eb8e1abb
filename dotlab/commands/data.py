"""The commands that bring data in and out."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
    print(f"Imported {done.trials} trials into {out} ({done.without_response} without a response).")
    print(f"Participants: {done.participants}. Arrays: {done.arrays}. Rows that are not trials: {done.other_rows}.")
    for notice in done.notices:
        print(notice)


COMMANDS = [import_]
