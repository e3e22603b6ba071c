"""The command line. A command parses its flags, calls one library function and prints."""

import contextlib
import gc
import logging
import os
import signal
import sys
from typing import Annotated, NoReturn, cast

import typer

from bench.cli import play, records, searches, studies
from bench.cli.help import CommandsByAim, PlainCommand
from bench.cli.streams import prepare_streams
from bench.errors import InputError, RunError
from bench.processes.interrupts import stopping_signals
from groundwork.notices import to_stderr
from groundwork.version import VERSION
from reports.errors import BadFileError, WriteError
from strategies import StrategyError

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
_HELP_FLAGS = ["-h", "--help"]

app = typer.Typer(cls=CommandsByAim, rich_markup_mode=None)
for _commands in studies.app, searches.app, records.app, play.app:
    app.add_typer(_commands)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Find out which strategy wins the card game Memory, and by how much.

    Start with: bench run --games 100000
    """
    if version:
        print(f"concentration-bench {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(cast(CommandsByAim, context.command).overview())


@app.command("help", cls=PlainCommand)
def _help(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[COMMAND]", help="Like run, or play cards.")
    ] = None,
) -> None:
    """Show the flags of a command, or all the commands."""
    _invoke([*(command or []), "--help"])


def _invoke(arguments: list[str]) -> None:
    """Run a command without typer's own handling of errors, Ctrl-C and closed pipes."""
    command = typer.main.get_command(app)
    try:
        with (
            contextlib.suppress(typer.Exit),
            command.make_context("bench", arguments, help_option_names=_HELP_FLAGS) as context,
        ):
            command.invoke(context)
    finally:
        sys.stdout.flush()


def execute(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    try:
        _invoke(arguments)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt as interruption:
        return _complain(f"Interrupted. {interruption}".strip(), INTERRUPTED)
    except (InputError, StrategyError, BadFileError) as error:
        return _complain(f"Error: {error}", BAD_INPUT)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        hint = f"See `{context.command_path if context else 'bench'} --help`."
        return _complain(f"Error: {error.format_message()} {hint}", BAD_INPUT)
    except (RunError, WriteError) as error:
        return _complain(f"Error: {error}", FAILED)
    except OSError as error:
        return _complain(
            f"Error: {error.filename or 'the output'}: {error.strerror or error}.", FAILED
        )
    return 0


def _complain(message: str, status: int) -> int:
    to_stderr(message)
    return status


def main() -> NoReturn:
    if "_BENCH_COMPLETE" in os.environ:  # a shell asks what Tab should offer
        sys.exit(app(prog_name="bench", help_option_names=_HELP_FLAGS))
    prepare_streams(runs_users_code=any(argument.startswith("--load") for argument in sys.argv))
    # numpy's BLAS would start a spinning thread for every core, and nothing here uses it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.disable()  # our messages say what went wrong; those of Dask add tracebacks
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    for number in stopping_signals()[1:]:
        signal.signal(number, signal.default_int_handler)
    status = execute(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # or Python would complain of it again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # or Python would walk every library's objects on its way out
    sys.exit(status)
