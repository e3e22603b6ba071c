"""Save a game as the page on which it is watched."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from reports.errors import WriteError
from reports.storage.files import Paths, as_paths, check_distinct, check_output, replacing

if TYPE_CHECKING:
    from reports.watched_game import WatchedGame


def checked_pages(report: Paths, inputs: Iterable[Path]) -> list[Path]:
    pages = as_paths(report)
    for page in pages:
        check_output(page, "report", [".html"])
    check_distinct(pages, inputs)
    return pages


def write_pages(watch: Callable[[], WatchedGame], pages: list[Path]) -> list[str]:
    """Returns a message for each page that could not be written."""
    problems = []
    for page in pages:
        from reports.render.media.game_page import render_game

        try:
            with replacing(page) as temporary:
                temporary.write_bytes(render_game(watch()).encode())
        except WriteError as error:
            problems.append(str(error))
    return problems
