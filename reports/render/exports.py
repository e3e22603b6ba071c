"""Save a result in the format that a file's name asks for."""

import io
import json
import textwrap
from typing import Any, Protocol

import polars as pl

from reports.labels import guard_formula
from reports.stats.summary import SummaryFigures
from reports.storage.files import (
    FLAT_SUFFIXES,
    REPORT_SUFFIXES,
    Paths,
    as_paths,
    check_output,
    replacing,
)


class Result(Protocol):
    """A summary, a comparison or exact results."""

    def to_dict(self) -> dict[str, Any]: ...

    def to_frame(self) -> pl.DataFrame: ...


def to_json(figures: dict[str, Any]) -> str:
    return json.dumps(figures, indent=2, allow_nan=False)


def _render(result: Result, suffix: str) -> str | bytes:
    if suffix == ".json":
        return to_json(result.to_dict()) + "\n"
    if suffix == ".csv":
        guarded = pl.col(pl.String).map_elements(guard_formula, pl.String)
        return result.to_frame().with_columns(guarded).write_csv()
    if suffix == ".parquet":
        result.to_frame().write_parquet(buffer := io.BytesIO())
        return buffer.getvalue()
    if not isinstance(result, SummaryFigures):
        return textwrap.indent(str(result), "    ") + "\n"  # a block of code, in Markdown
    if suffix == ".md":
        from reports.render.markdown import render_markdown

        return render_markdown(result)
    from reports.render.page import render_page

    return render_page(result)


def write_reports(result: Result, paths: Paths) -> None:
    for path in as_paths(paths):
        check_output(
            path,
            "--report",
            REPORT_SUFFIXES if isinstance(result, SummaryFigures) else FLAT_SUFFIXES,
        )
        content = _render(result, path.suffix.lower())
        with replacing(path) as temporary:
            temporary.write_bytes(content.encode() if isinstance(content, str) else content)
