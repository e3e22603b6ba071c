"""Results go to standard output; progress goes to standard error, if that is a terminal."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TextIO

from bench.cli.declaring import Values
from bench.cli.streams import styled_stderr
from bench.errors import Unfinished
from groundwork.notices import Progress, no_progress, to_stderr
from groundwork.wording import listed
from reports.errors import WriteError
from reports.storage.files import as_paths, is_standard_output

if TYPE_CHECKING:
    from reports.render.exports import Result

_NARROWEST = 40


@contextlib.contextmanager
def progress_bar(unit: str = "games") -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.BarColumn(24),
        rich.TextColumn("{task.description}"),
        rich.TimeRemainingColumn(),
        rich.TextColumn("{task.fields[left]}"),
        console=Console(file=styled_stderr()),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )

    def show(done: int, total: int | None) -> None:
        if not bar.tasks:  # only now, so that compiling is not part of the rate
            bar.add_task("", total=total, left="left" if total else "")
            bar.start()
        task = bar.tasks[0]
        count = f"{done:,}" if total is None else f"{done / total:.0%} of {total:,}"
        description = f"{count} {unit}, {task.speed or 0:,.0f}/s"
        bar.update(task.id, completed=done, total=total, description=description)

    try:
        yield show
    finally:
        bar.stop()


def present(function: Callable[..., Any], values: Values, unit: str | None = "games") -> None:
    """Call a command's function with its flags, and print the result, or what there is of it."""
    options = dict(values)
    as_json = options.pop("json", False)
    paths = [*as_paths(options.get("out")), *as_paths(options.get("report"))]
    stream = styled_stderr() if any(map(is_standard_output, paths)) else sys.stdout
    try:
        with progress_bar(unit or "") as progress:
            result = function(**options, **({"progress": progress} if unit else {}))
    except (Unfinished, WriteError) as error:
        if error.result is not None:
            with contextlib.suppress(BrokenPipeError):  # the error still decides the exit status
                _print(error.result, as_json, stream)
        raise
    if not (values.get("report") and isinstance(result, str)):  # a game's page is for its text
        _print(result, as_json, stream)
    saved = [*paths, *as_paths(options.get("feedback"))]
    if names := [str(path) for path in saved if not is_standard_output(path)]:
        to_stderr(f"Wrote {listed(names, len(names))}.")


def _print(result: Any, as_json: bool, stream: TextIO) -> None:
    if as_json:
        from reports.render.exports import to_json

        print(to_json(result.to_dict()), file=stream, flush=True)
    elif stream.isatty() and hasattr(result, "in_terminal"):
        _print_in_style(result, stream)
    else:
        print(str(result).rstrip("\n"), file=stream, flush=True)


def _print_in_style(result: "Result", stream: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    no_colour = bool(os.environ.get("NO_COLOR"))  # rich 13 would take an empty one as set
    console = Console(file=stream, no_color=no_colour)
    lines = (Text(*piece) for piece in result.in_terminal(max(console.width, _NARROWEST)))
    console.print(Text("\n").join(lines), soft_wrap=True)
