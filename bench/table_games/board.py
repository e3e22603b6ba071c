"""Show a grid of cards, and let a person choose from it."""

import contextlib
import os
import re
import string
import sys
import time
from collections.abc import Iterator, Sequence

from bench.game.table import CardTable, Guess
from bench.table_games.prompts import ask, two_numbers
from groundwork.wording import counted

MOST_ROWS = len(string.ascii_lowercase)
# The alternate screen has no scrollback, so a card that is turned back is really gone.
_ENTER = "\x1b[?1049h"
_CLEAR = "\x1b[H\x1b[2J"
_LEAVE = "\x1b[?1049l"
_RED_CARD = "\x1b[31;107m"
_BLACK_CARD = "\x1b[30;107m"
_PLAIN = "\x1b[0m"
_MATCH_SECONDS = 1.0
_CARD = r"[a-z]\s*,?\s*[0-9]{1,3}(?![0-9])|[0-9]+[\s,]+[0-9]+(?![0-9])"
_TWO_CARDS = re.compile(rf"({_CARD})[\s,]*({_CARD})")


class Board:
    """A table as people see it and choose from it.

    On a terminal every picture replaces the last; in a pipe they follow one another.
    """

    def __init__(self, table: CardTable, columns: int, names: Sequence[str], title: str) -> None:
        self._table = table
        self._columns = columns
        self._names = names
        self._title = title
        self._second_card: int | None = None  # typed on one line with the first
        on_screen = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._live = on_screen and sys.stdin is not None and sys.stdin.isatty()
        self._coloured = on_screen and not os.environ.get("NO_COLOR")

    @contextlib.contextmanager
    def screen(self) -> Iterator[None]:
        print(_ENTER if self._live else "", end="")
        try:
            yield
        finally:
            print(_LEAVE if self._live else "", end="", flush=True)

    def _cell(self, position: int, face_up: Sequence[int], width: int) -> str:
        if position not in face_up:
            return ("##" if position in self._table.face_down else ".").rjust(width)
        face = self._table.cards[position].face
        padding = " " * (width - len(face))
        if self._coloured and len(face) == 2 and face[1] in "DHSC":
            face = (_RED_CARD if face[1] in "DH" else _BLACK_CARD) + face + _PLAIN
        return padding + face

    def _score(self) -> str:
        scores = zip(self._names, self._table.scores, strict=True)
        return "   ".join(f"{name}: {score}" for name, score in scores)

    def show(self, face_up: Sequence[int] = (), message: str = "") -> None:
        cards = len(self._table.cards)
        columns = self._columns
        width = 2 + max(2, *(len(card.face) for card in self._table.cards))
        lines = [(_CLEAR if self._live else "\n") + self._title, self._score(), ""]
        lines.append(" " * 4 + "".join(f"{n + 1:>{width}}" for n in range(min(columns, cards))))
        for row, start in enumerate(range(0, cards, columns)):
            cells = (
                self._cell(at, face_up, width) for at in range(start, min(start + columns, cards))
            )
            lines.append(f"{row + 1:>2} {string.ascii_lowercase[row]}" + "".join(cells))
        print("\n".join([*lines, "", message]).rstrip("\n") + ("" if message else "\n"), flush=True)

    def _position(self, answer: str) -> int | None:
        if found := re.fullmatch(r"([a-z])\s*,?\s*([0-9]{1,3})", answer):
            answer = f"{string.ascii_lowercase.index(found[1]) + 1} {found[2]}"
        row, column = two_numbers(answer) or (0, 0)
        position = (row - 1) * self._columns + column - 1
        on_grid = 1 <= column <= self._columns and 0 <= position < len(self._table.cards)
        return position if on_grid else None

    def _name_of(self, position: int) -> str:
        return f"{string.ascii_lowercase[position // self._columns]}{position % self._columns + 1}"

    def choose(self) -> int:
        """Ask until the answer names a face-down card."""
        position = self.choose_or_pass(may_pass=False)
        assert position is not None
        return position

    def choose_or_pass(self, may_pass: bool) -> int | None:
        """The position that the player chooses, or None for a pass."""
        if self._second_card is not None:
            position = self._second_card
            self._second_card = None
            return position
        face_up = [] if self._table.face_up is None else [self._table.face_up]
        name = self._names[self._table.seat]
        prompt = (
            f"{name}, {'second' if face_up else 'first'} card{' or pass' if may_pass else ''}: "
        )
        self.show(face_up)
        while (answer := ask(prompt)) != "pass" or not may_pass:
            both = _TWO_CARDS.fullmatch(answer)
            positions = [self._position(card) for card in (both.groups() if both else [answer])]
            problem = self._problem(positions)
            if not problem:
                self._second_card = positions[1] if both else None
                return positions[0]
            if self._live:
                self.show(face_up)
            print(problem)
        return None

    def _problem(self, positions: Sequence[int | None]) -> str:
        """Why these one or two cards cannot be turned, if they cannot."""
        face_up = self._table.face_up
        if None in positions:
            last = self._name_of(len(self._table.cards) - 1)
            return f"Name a row and a column, from a1 to {last}: like a2, or 1 2. q quits."
        if face_up is not None and len(positions) == 2:
            return "One card is face up already. Name only the second."
        if face_up in positions:
            return "That card is face up already. Choose another."
        if len(set(positions)) < len(positions):
            return "That is the same card twice. Choose two different cards."
        if any(position not in self._table.face_down for position in positions):
            which = "That card" if len(positions) == 1 else "One of those cards"
            return f"{which} is taken. Choose another."
        return ""

    def reveal(self, guess: Guess) -> None:
        """Show both cards of a guess. On a terminal, a miss stays until the player is ready."""
        turned = guess.first, guess.second
        cards = " and ".join(f"{self._table.cards[at].face} ({self._name_of(at)})" for at in turned)
        verb = "passed with" if guess.passed else "turned"
        end = "a match!" if guess.matched else "a miss."
        self.show(turned, f"{self._names[guess.seat]} {verb} {cards}: {end}")
        if self._live and guess.matched:
            time.sleep(_MATCH_SECONDS)
        elif self._live:
            ask("Press Enter to turn them back. ")

    def result(self) -> str:
        table = self._table
        lines = [self._title.partition(". ")[0] + "."]
        if table.stalemate:
            lines.append("Both players passed.")
        if table.leader is None:
            outcome = "It was a tie."
        else:
            pairs = counted(max(table.scores), "pair")
            outcome = f"{self._names[table.leader]} wins with {pairs}!"
        return "\n".join([*lines, self._score(), outcome])
