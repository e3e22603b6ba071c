"""Save a result in the format that a file's name asks for."""

from __future__ import annotations

import abc
import contextlib
import io
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from groundwork.command_lines import provenance
from groundwork.labels import as_cell, encodable
from groundwork.notices import Notify, to_stderr
from reports.errors import WriteError
from reports.render.document import Chart, Document, Screen
from reports.render.media.terminal import StyledLine, answer_last, render_pieces, render_text
from reports.stats.frames import Figures
from reports.storage.files import (
    FIGURE_SUFFIXES,
    REPORT_SUFFIXES,
    Paths,
    as_paths,
    check_output,
    replacing,
    suffix_of,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from polars import DataFrame

    from reports.render.subjects import Subject


def to_json(figures: Figures) -> str:
    # `dumps` holds all its small pieces at once, which takes 250 MB for the largest run.
    pieces = json.JSONEncoder(indent=2, allow_nan=False).iterencode(figures)
    return "".join(iter(lambda: "".join(itertools.islice(pieces, 10_000)), ""))


class Invoked:
    """Put first among a result's bases, it adds the result's making to its JSON."""

    made_by = ""
    """The command line, without its outputs."""

    def of_command(self, command: str) -> Self:
        object.__setattr__(self, "made_by", command)  # some results are frozen
        return self

    def to_dict(self) -> Figures:
        figures: Figures = super().to_dict()  # type: ignore[misc]
        return figures | provenance(self.made_by, {"json": True})


class Result(abc.ABC):
    """What every result can do. `print` gives its report."""

    made_by: str

    @abc.abstractmethod
    def to_dict(self) -> Figures: ...

    @abc.abstractmethod
    def to_frame(self) -> DataFrame: ...

    @abc.abstractmethod
    def _on_screen(self) -> Screen: ...

    @abc.abstractmethod
    def _main_chart(self) -> Chart: ...

    @abc.abstractmethod
    def _subject(self) -> Subject: ...

    def _on_paper(self) -> Document:
        return self._on_screen().answer_first()

    def _in_notebook(self) -> Document:
        return self._on_screen().answer_first()

    def __repr__(self) -> str:
        return render_text(answer_last(self._on_screen()))

    def in_terminal(self, width: int) -> list[StyledLine]:
        """The lines of the report for a terminal of this width, each with its style."""
        return render_pieces(answer_last(self._on_screen()), width)

    def _repr_html_(self) -> str:
        from reports.render.media.page import render_fragment

        return render_fragment(self._in_notebook())

    def plot(self, ax: Axes | None = None) -> Figure:
        """The main figure, as a matplotlib Figure.

        With `ax`, the chart alone is drawn into those axes, and their figure is returned.
        """
        from reports.render.media.drawing import drawn_into

        figure = self._titled_figure() if ax is None else drawn_into(self._main_chart(), ax)
        _warn_of_boxes("The figure", figure, to_stderr)
        return figure

    def _titled_figure(self) -> Figure:
        from reports.render.media.drawing import drawn

        chart = self._main_chart()
        subject = self._subject()
        return drawn(chart, subject.title, [chart.caption, f"The game of Memory. {subject.scope}"])

    def write(self, paths: Paths, problems: Sequence[str] = (), notify: Notify = to_stderr) -> None:
        """Save as .html, .md, .csv, .parquet or .json; or the main figure as .svg, .pdf or .png.

        A file that fails does not stop the others. `problems` are earlier ones to raise with it.
        """
        problems = list(problems)
        for path in as_paths(paths):
            check_output(path, "The report", REPORT_SUFFIXES)
            suffix = suffix_of(path)
            figure = self._titled_figure() if suffix in FIGURE_SUFFIXES else None
            content = _picture(figure, suffix) if figure else self._content(path)
            if isinstance(content, str):
                content = encodable(content).encode()
            try:
                with contextlib.suppress(BrokenPipeError), replacing(path) as temporary:
                    temporary.write_bytes(content)
            except WriteError as error:
                problems.append(str(error))
            if figure and suffix != ".svg":
                _warn_of_boxes(str(path), figure, notify)
        if problems:
            failure = WriteError("\n".join(problems))
            failure.result = self
            raise failure

    def _content(self, path: Path) -> str | bytes:
        from reports.render import contestants
        from reports.render.media import markdown, page

        suffix = suffix_of(path)
        if suffix == ".json":
            return to_json(self.to_dict()) + "\n"
        if suffix == ".csv":
            return _csv(self.to_frame())
        if suffix == ".parquet":
            from reports.storage.schema import METADATA_KEY

            making = json.dumps(provenance(self.made_by, {"report": str(path)}))
            self.to_frame().write_parquet(buffer := io.BytesIO(), metadata={METADATA_KEY: making})
            return buffer.getvalue()
        render = markdown.render_markdown if suffix == ".md" else page.render_page
        subject = self._subject()
        document = contestants.introduced(self._on_paper(), subject.labels, subject.descriptions)
        return render(document, subject.title)


def _picture(figure: Figure, suffix: str) -> bytes:
    from reports.render.media.drawing import picture

    return picture(figure, suffix.removeprefix("."))


def _warn_of_boxes(name: str, figure: Figure, notify: Notify) -> None:
    from reports.render.media.fonts import missing_characters

    if missing := missing_characters(figure):
        notify(
            f"{name} shows boxes in place of {missing}, as matplotlib knows no font with that. "
            "Save it as .svg or .html, which use the fonts of the browser."
        )


def _csv(frame: DataFrame) -> str:
    """A result's table as a CSV file.

    Excel reads UTF-8 only after a byte order mark, which plain ASCII is better without.
    """
    import polars as pl

    text = frame.with_columns(pl.col(pl.String).map_elements(as_cell, pl.String)).write_csv()
    return text if text.isascii() else f"\ufeff{text}"
