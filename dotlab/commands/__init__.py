"""The command line. Each command imports its package only when it runs, so that --help is instant."""

import sys

import typer

from dotlab.commands import arrays, data, results, rig, sessions
from dotlab.errors import InputError
from dotlab.workers import stop_workers, tune_process

_INTERRUPTED = 130

app = typer.Typer(
    help="Dot-array experiments on how people see number, from stimulus to report.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.callback(invoke_without_command=True)(rig.start)
for module in (sessions, rig, arrays, results, data):
    for command in module.COMMANDS:
        app.command(command.__name__.rstrip("_"))(command)


def main(arguments: list[str] | None = None) -> None:
    """A user's mistake gets a line or two and status 2."""
    tune_process()
    # Windows sends redirected output through a code page that has no β.
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", lambda **_: None)(encoding="utf-8")
    try:
        if (status := app(arguments, prog_name="dotlab", standalone_mode=False)) == _INTERRUPTED:
            stop_workers()
        sys.exit(status)
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename or 'A file could not be written'}: {error.strerror or error}."
    except typer.Abort:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if not hasattr(error, "format_message"):
            raise
        message = f"{error.format_message()} See --help."
    print(message, file=sys.stderr)
    sys.exit(2)
