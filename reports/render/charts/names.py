"""Make labels fit on a chart."""

import re
from collections import defaultdict
from collections.abc import Sequence

from groundwork.labels import printable


def short(label: str, most: int = 36) -> str:
    label = printable(label)
    return label if len(label) <= most else f"{label[: most // 2]}…{label[1 - most // 2 :]}"


def short_but_distinct(labels: Sequence[str], most: int = 36) -> list[str]:
    """Labels that are short enough for a chart, and still differ.

    Labels that differ only in their middles lose the start that they share.
    """
    alike = defaultdict(list)
    for label in labels:
        alike[short(label, most)].append(label)
    shown = []
    for label in labels:
        group = alike[short(label, most)]
        if len(set(group)) > 1:
            differing = (len(set(letters)) > 1 for letters in zip(*group, strict=False))
            shared = next((place for place, differs in enumerate(differing) if differs), 0)
            start = label.rfind("-", 0, shared) + 1
            label = "…" + label[start:]
            label = label if len(label) <= most else f"{label[: most - 1]}…"
        shown.append(short(label, most))
    return shown


def folded(label: str, width: int) -> str:
    """A label on lines of about this width, broken at its spaces and punctuation."""
    lines = [""]
    for word in re.split(r"(?<=[ :,-])", label):
        if lines[-1] and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(short(line.rstrip(), width + 4) for line in lines)


def percent_tick(share: float, position: object) -> str:
    """A tick's label, with no more decimals than it needs."""
    return f"{round(100 * share, 8):z.8g}%"
