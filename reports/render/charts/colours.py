"""The colours of every chart. Each has one meaning."""

from matplotlib import colormaps
from matplotlib.colors import to_hex

from reports.stats.inference import Estimate

# Okabe and Ito's blue and orange, which stay apart under the common kinds of colour blindness.
AHEAD = "#0072B2"
BEHIND = "#E69F00"
NEUTRAL = "#777777"
"""For what is level, or has no side."""
PALE = "#BBBBBB"
INK = "#333333"
SERIES = "#7A3D9C", "#00806A", "#444444", "#C2407A", "#999933", "#6B3E26"
"""They tell curves and players apart, and say nothing of who is ahead."""
MARKERS = "osD^vP"
CHOICES = "#D9CB7A", "#CC6677", "#111111", "#44AA99", "#332288"


def by_side(score: Estimate, fair_share: float) -> str:
    """The colour of a score, by where its whole interval lies."""
    if score.low > fair_share + 1e-9:  # an exact half may be off in its last digit
        return AHEAD
    return BEHIND if score.high < fair_share - 1e-9 else NEUTRAL


def in_order(share: float) -> str:
    """The colour of a value that is so far along an ordered scale."""
    return to_hex(colormaps["viridis"](0.85 * share))  # its yellow end is too pale for a line
