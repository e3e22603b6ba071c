"""What all charts share: their style, and their way into files. It imports matplotlib."""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text

_WIDTH = 7.2  # inches: the text of a page
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "concentration-bench",
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "text.parse_math": False,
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
        return picture(lambda: self, "png", dpi=110)


def new_figure(height: float) -> Figure:
    return _Figure((_WIDTH, height), layout="constrained")


@contextlib.contextmanager
def _style() -> Iterator[None]:
    """Use our style for a while. Neither the user's matplotlib settings nor ours leak."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a browser draws the text, in its own fonts
        yield


def drawn(draw: Callable[[], Figure]) -> Figure:
    with _style():
        return draw()


def picture(draw: Callable[[], Figure], kind: str, dpi: int = 300) -> bytes:
    with _style():
        metadata = dict.fromkeys(_UNDATED[kind])
        draw().savefig(buffer := io.BytesIO(), format=kind, dpi=dpi, metadata=metadata)
    return buffer.getvalue()


def inline_svg(draw: Callable[[], Figure]) -> str:
    text = picture(draw, "svg", dpi=100).decode()
    return text[text.index("<svg") :]


def missing_characters(draw: Callable[[], Figure]) -> str:
    """The characters that a PNG or a PDF would show as boxes."""
    with _style():
        font = get_font(findfont(FontProperties()))
        texts = "".join(text.get_text() for text in draw().findobj(Text))
    letters = dict.fromkeys(texts.replace("\n", ""))
    return "".join(letter for letter in letters if not font.get_char_index(ord(letter)))
