"""Draw a chart in our style: into a figure, a file or a page. It imports matplotlib."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from groundwork.labels import printable
from reports.render.charts.sheets import DESK_WIDTH, PHONE_WIDTH, GivenSheet, NewSheet
from reports.render.document import Chart
from reports.render.media.fonts import add_fonts, has_added_fonts

_PLAIN_TEXT: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False}
_STYLE: dict[Any, Any] = {
    **_PLAIN_TEXT,
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
    "axes.axisbelow": True,
}
_UNDATED = {"svg": ["Date", "Creator", "Format", "Type"], "pdf": ["CreationDate"], "png": []}


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """The figure as a notebook shows it.

        A notebook shows a plain Figure only once pyplot has been used.
        """
        return picture(self, "png", dpi=110)


@contextlib.contextmanager
def _style() -> Iterator[None]:
    """Use our style for a while. Neither the user's matplotlib settings nor ours leak."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # `missing_characters` says it better
        yield


def drawn(
    chart: Chart, title: str = "", notes: Sequence[str] = (), width: float = DESK_WIDTH
) -> Figure:
    """The chart in a new figure."""
    with _style():
        figure = _Figure((width, 1), layout="constrained")
        chart.draw(NewSheet(figure, printable(title), list(map(printable, notes))))
        add_fonts(figure.findobj(Text))
    return figure


def drawn_into(chart: Chart, axes: Axes) -> Figure:
    """Draw into a user's axes, in the user's style. Returns their figure."""
    if not isinstance(axes, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, such as axes[0]; not {type(axes)}.")
    with matplotlib.rc_context(_PLAIN_TEXT):
        chart.draw(GivenSheet(axes))
    add_fonts(axes.figure.findobj(Text))
    return axes.figure.figure


def picture(figure: Figure, kind: str, dpi: int = 300, salt: str = "file") -> bytes:
    """The figure as a file. `salt` goes into an SVG's ids: a hidden one must share none."""
    # Journals refuse Type 3 fonts, but Type 42 cannot hold every installed font.
    font_type = 3 if kind == "pdf" and has_added_fonts(figure) else 42
    with _style(), matplotlib.rc_context({"svg.hashsalt": salt, "pdf.fonttype": font_type}):
        metadata = dict.fromkeys(_UNDATED[kind])
        figure.savefig(buffer := io.BytesIO(), format=kind, dpi=dpi, metadata=metadata)
    return buffer.getvalue()


def inline_svgs(chart: Chart) -> dict[str, str]:
    """The chart for a page, laid out for each kind of screen."""
    drawings = {}
    for screen, width in ("desk", DESK_WIDTH), ("phone", PHONE_WIDTH):
        text = picture(drawn(chart, width=width), "svg", dpi=100, salt=screen).decode()
        drawings[screen] = text[text.index("<svg") :]
    return drawings
