"""Charts, drawn from tallies as inline SVG. Only the HTML report imports this, and matplotlib."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.labels import printable, sort_key
from reports.stats.inference import Estimate
from reports.stats.pairings import Pairing
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import Sweep
from reports.stats.tally import Histogram, Tally
from reports.wording import percent

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#777777"
_COLOURS = (BLUE, "#D55E00", "#009E73", "#CC79A7", ORANGE, "#56B4E9")
_MARKERS = "osD^vP"
MOST_CURVES = len(_COLOURS)
_WIDTH = 9
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "concentration-bench",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
    "axes.axisbelow": True,
}
Item = TypeVar("Item")


@contextlib.contextmanager
def style() -> Iterator[None]:
    """Draw within this, so that neither the user's matplotlib settings nor ours leak."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        yield


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of the items, evenly spaced, with the first and the last."""
    indices = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[index] for index in indices]


def _figure(height: float) -> Figure:
    return Figure((_WIDTH, height), layout="constrained")


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _short(label: str, most: int = 44) -> str:
    label = printable(label)
    return label if len(label) <= most else f"{label[: most // 2]}…{label[1 - most // 2 :]}"


def intervals(scores: Sequence[tuple[str, Estimate]], axis_label: str, whole_range: bool) -> str:
    """A dot and a 95% interval for each name, against a line at 50%."""
    figure = _figure(0.9 + 0.25 * len(scores))
    axes, rows = figure.subplots(), range(len(scores))
    values, lows, highs = np.array([score for _, score in scores]).T
    axes.axvline(0.5, color=GREY, linewidth=1, linestyle="--")
    errors = [values - lows, highs - values]
    axes.errorbar(values, rows, xerr=errors, fmt="o", color=BLUE, markersize=4, capsize=3)
    axes.set_yticks(rows, [_short(name, 64) for name, _ in scores])
    reach = 0.52 if whole_range else min(0.52, 1.15 * max(0.5 - lows.min(), highs.max() - 0.5))
    axes.set(xlim=(0.5 - reach, 0.5 + reach), ylim=(len(scores) - 0.5, -0.5), xlabel=axis_label)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    right = axes.secondary_yaxis("right")
    right.set_yticks(rows, [percent(value) for value in values])
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)
    return _svg(figure)


def heat_map(summary: SummaryFigures, labels: Sequence[str]) -> str:
    """The score of each row's strategy against each column's."""
    opponent = summary.common_opponent
    columns = sorted(set(labels) - {opponent}, key=sort_key) if opponent else list(labels)
    rows = [opponent] if opponent else columns
    scores = np.full((len(rows), len(columns)), np.nan)
    for pairing in summary.head_to_head:
        for one, two in (pairing.a, pairing.b), (pairing.b, pairing.a):
            if one != two and one in rows and two in columns:
                scores[rows.index(one), columns.index(two)] = pairing.score_of(one).value
    if opponent:  # the challengers' scores, as everywhere else in the report
        rows, columns, scores = columns, rows, 1 - scores.T
    upright = len(columns) > 4 or max(map(len, columns)) * len(columns) > 80
    label_height = 0.075 * min(44, max(map(len, columns))) if upright else 0.2
    figure = _figure(0.6 + label_height + max(1.4, min(0.5, 6.5 / len(rows)) * len(rows)))
    axes = figure.subplots()
    colours = matplotlib.colormaps["PuOr"].with_extremes(bad="#d9d9d9")
    image = axes.imshow(scores, colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    size = 9 if len(rows) <= 32 else 7
    axes.set_xticks(
        range(len(columns)), map(_short, columns), rotation=90 if upright else 0, size=size
    )
    axes.set_yticks(range(len(rows)), map(_short, rows), size=size)
    axes.set_xlabel("Opponent")
    axes.spines[:].set_visible(False)
    figure.colorbar(image, format=PercentFormatter(1), label="Score of the row's strategy")
    if len(columns) <= 10:
        for (row, column), score in np.ndenumerate(scores):
            if not np.isnan(score):
                ink = "white" if abs(score - 0.5) > 0.3 else "black"
                text = percent(float(score), 1)
                axes.text(column, row, text, ha="center", va="center", color=ink, size=size)
    return _svg(figure)


def _bars(axes: Any, histogram: Histogram, games: int) -> int:
    """Draw at most 80 bars of equal width, and return that width."""
    width = -(-len(histogram.counts) // 80)
    counts = np.add.reduceat(histogram.counts, np.arange(0, len(histogram.counts), width))
    edges = histogram.lowest - 0.5 + width * np.arange(len(counts) + 1)
    axes.stairs(counts / games, edges, fill=True, color=GREY)
    return width


def distributions(panels: Sequence[tuple[tuple[str, str], Tally]], pairs: int) -> str:
    """A row for each pair of names: the margin of the first, and the guesses in a game."""
    figure = _figure(1.75 * len(panels) + 0.1)
    grid = figure.subplots(len(panels), 2, squeeze=False)
    for ((a, b), tally), (left, right) in zip(panels, grid, strict=True):
        margins, shares = tally.margins.values, tally.margins.counts / tally.games
        for sign, colour in (1, BLUE), (0, GREY), (-1, ORANGE):
            shown = (np.sign(margins) == sign) & (shares > 0)
            width = 0.9 if tally.stalemates else 1.6  # without stalemates, margins go in twos
            left.bar(margins[shown], shares[shown], width, color=colour)
        left.set_xlim(-pairs - 1.5, pairs + 1.5)
        left.set_title(f"{_short(a)} (A) v {_short(b)} (B)", loc="left", size=9, weight="bold")
        left.title.set_in_layout(False)
        left.set_xlabel("Margin: A's matches less B's")
        width = _bars(right, tally.guesses, tally.games)
        right.set_xlabel("Guesses in a game" + (f" (bars of {width})" if width > 1 else ""))
        left.set_ylabel("Games")
        for axes in left, right:
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _svg(figure)


def curves(sweep: Sweep, opponent: str | None) -> str:
    """The score at each value of a parameter, in a band of its 95% interval."""
    figure = _figure(3.8)
    axes = figure.subplots()
    axes.axhline(0.5, color=GREY, linewidth=1, linestyle="--")
    shown = spread(list(sweep.curves.items()), MOST_CURVES)
    for (others, points), colour, marker in zip(shown, _COLOURS, _MARKERS, strict=False):
        values, lows, highs = np.array(list(points.values())).T
        label = _short(f"{sweep.strategy}:{others}" if others else sweep.strategy)
        axes.fill_between(list(points), lows, highs, color=colour, alpha=0.25, linewidth=0)
        axes.plot(list(points), values, color=colour, marker=marker, markersize=3.5, label=label)
    if all(float(value).is_integer() for points in sweep.curves.values() for value in points):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel(f"{sweep.key} of {_short(sweep.strategy)}")
    axes.set_ylabel(f"Score against {_short(opponent or 'all the others', 34)}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    if len(shown) > 1 or shown[0][0]:
        figure.legend(loc="outside right upper", frameon=False)
    return _svg(figure)


def panel(pairing: Pairing) -> tuple[tuple[str, str], Tally]:
    names = (f"{pairing.a} as Player 1", "Player 2") if pairing.mirror else (pairing.a, pairing.b)
    return names, pairing.tally
