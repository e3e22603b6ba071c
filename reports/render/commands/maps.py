"""Maps of what a player does in each position: as a chart, and in letters for the terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from reports.moves import Choice
from reports.render.document import Chart, Verbatim, drawing

if TYPE_CHECKING:
    from numpy.typing import NDArray

A_SINGLE = "A single is a remembered card whose match is not remembered."
_MOST_COLUMNS = 36
_WORDS = {
    Choice.TWO_UNSEEN: "Two unseen cards",
    Choice.UNSEEN_THEN_KNOWN: "An unseen card, then a single",
    Choice.PASS: "A pass",
    Choice.KNOWN_FIRST: "A single first",
    Choice.LEAVES_A_MATCH: "Leaves a pair or match that it remembers",
}
_LETTERS = dict(zip(_WORDS, ".sPfL", strict=True))


def chart(panels: Mapping[str, NDArray[Any]], caption: str) -> Chart:
    """A panel is numbers of guesses: [pairs left, singles, Choice]."""
    shown = {name: guesses[:, :, list(_WORDS)] for name, guesses in panels.items()}
    return Chart(drawing("choice_maps", shown, list(_WORDS.values())), caption)


def in_letters(guesses: NDArray[Any], caption: str) -> Verbatim:
    """The commonest choice in each position of one panel."""
    pairs = len(guesses) - 1
    if pairs > _MOST_COLUMNS:
        caption += f" (the last {_MOST_COLUMNS} pairs; a --report has all)"
    columns = range(min(pairs, _MOST_COLUMNS), 0, -1)
    guesses = guesses[: columns[0] + 1, :, list(_WORDS)]
    is_met = guesses.sum(axis=2) > 0
    commonest = guesses.argmax(axis=2)
    lines = ["Singles"]
    for singles in range(is_met.nonzero()[1].max(initial=0), -1, -1):
        letters = (
            _LETTERS[commonest[left, singles]] if is_met[left, singles] else " " for left in columns
        )
        lines.append(f"{singles:2}  {' '.join(letters)}".rstrip())
    numbers = "".join(f"{left:2}" if left % 2 == 0 or left < 9 else "  " for left in columns)
    lines += [f"   {numbers}", "Pairs left".rjust(3 + len(numbers)), ""]
    used = set(commonest[is_met].tolist())
    lines += [f"{_LETTERS[choice]}  {words}" for choice, words in _WORDS.items() if choice in used]
    return Verbatim(caption, "\n".join(lines))
