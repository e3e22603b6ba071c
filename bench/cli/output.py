"""Results go to standard output; progress goes to standard error, if that is a terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

from bench.errors import Unfinished
from reports.notices import Progress, no_progress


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
        console=Console(stderr=True),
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
        bar.update(task.id, completed=done, description=f"{count} {unit}, {task.speed or 0:,.0f}/s")

    try:
        yield show
    finally:
        bar.stop()


def present(job: Callable[[Progress], Any], as_json: bool = False, unit: str = "games") -> None:
    """Run a job and print its result; if it ends early, print what it did finish."""
    try:
        with progress_bar(unit) as progress:
            result = job(progress)
    except Unfinished as error:
        if error.result is not None:
            with contextlib.suppress(BrokenPipeError):  # the error still decides the exit status
                _print(error.result, as_json)
        raise
    _print(result, as_json)


def _print(result: Any, as_json: bool) -> None:
    if as_json:
        from reports.render.exports import to_json

        result = to_json(result.to_dict())
    print(str(result).rstrip("\n"), flush=True)
