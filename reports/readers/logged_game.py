"""Follow one logged game from its tables alone, and refuse what the rules do not allow."""

import re

FACE_DOWN, TAKEN = "OO", "XX"
COLUMNS = 13
_COLOURS = {"D": "red", "H": "red", "S": "black", "C": "black"}
FACE = re.compile(r"[A2-9TJQK][DHSC]|\d{1,3}[AB]")


class LogError(Exception):
    """The log contradicts itself or the rules."""


def mismatch(one: str, two: str) -> str | None:
    """Why two different faces are no pair; None if they are one."""
    if one[:-1] != two[:-1]:
        return "their ranks differ"
    return None if _COLOURS.get(one[-1]) == _COLOURS.get(two[-1]) else "their colours differ"


def _place(position: int) -> str:
    return f"row {position // COLUMNS + 1}, column {position % COLUMNS + 1}"


class LoggedGame:
    """What the tables so far have shown. `seat` is 0 when it is Player 1's turn."""

    def __init__(self, pairs: int) -> None:
        self.pairs = pairs
        self.seat = self.guesses = 0
        self.scores, self.longest_streaks = [0, 0], [0, 0]
        self.last_faces: tuple[str, ...] = ()
        self._streak = self._passes_in_a_row = 0
        self._cells = [FACE_DOWN] * (2 * pairs)
        self._face_at: dict[int, str] = {}
        self._position_of: dict[str, int] = {}
        self.resting_rows = [self._row(start) for start in range(0, 2 * pairs, COLUMNS)]
        """Each row as it would be printed with no card up."""

    def _row(self, start: int) -> str:
        return " ".join(self._cells[start : start + COLUMNS])

    @property
    def stalemate(self) -> bool:
        return self._passes_in_a_row == 2

    @property
    def over(self) -> bool:
        return self.stalemate or sum(self.scores) == self.pairs

    def see_table(self, rows: dict[int, list[str]], passed: bool) -> None:
        """Take in a table, given the cells of the rows that differ from `resting_rows`."""
        changes = [
            (position, cell)
            for row, cells in rows.items()
            for position, cell in enumerate(cells, row * COLUMNS)
            if cell != self._cells[position]
        ]
        self._check_taken_cards(changes)
        if not changes:
            return
        for position, face in changes:
            self._check_face(position, face)
        if len(changes) == 1:
            raise LogError(f"only {changes[0][1]} is face up: one card was turned twice in a guess")
        if len(changes) > 2:
            faces = ", ".join(face for _, face in changes[:4]) + (", ..." if changes[4:] else "")
            raise LogError(f"{len(changes)} cards are face up ({faces}), but a guess turns two")
        (first, one), (second, two) = changes
        self._guess(first, second, not mismatch(one, two), passed)
        self.last_faces = one, two

    def _check_taken_cards(self, changes: list[tuple[int, str]]) -> None:
        if vanished := [position for position, cell in changes if cell == TAKEN]:
            faces = [self._face_at.get(position, "") for position in vanished]
            if sorted(faces) == sorted(self.last_faces):
                raise LogError(
                    f"{' and '.join(faces)} were taken as a match, but {mismatch(*faces)}"
                )
            raise LogError(f"the card at {_place(vanished[0])} is gone, but was never matched")
        for position, cell in changes:
            if self._cells[position] == TAKEN:
                state = "is on the table again" if cell == FACE_DOWN else f"is turned, as {cell}"
                raise LogError(
                    f"{self._face_at[position]} at {_place(position)} was matched, but {state}"
                )

    def _check_face(self, position: int, face: str) -> None:
        earlier = self._face_at.setdefault(position, face)
        if earlier != face:
            raise LogError(f"the card at {_place(position)} changed from {earlier} to {face}")
        home = self._position_of.setdefault(face, position)
        if home != position:
            raise LogError(
                f"{face} changed place or appears twice: at {_place(home)} and {_place(position)}"
            )

    def _guess(self, first: int, second: int, matched: bool, passed: bool) -> None:
        if passed and matched:
            raise LogError("a pass turned a pair, but a pass is a miss")
        self.guesses += 1
        self._passes_in_a_row = self._passes_in_a_row + 1 if passed else 0
        if not matched:
            self.seat, self._streak = 1 - self.seat, 0
            return
        self.scores[self.seat] += 1
        self._streak += 1
        self.longest_streaks[self.seat] = max(self.longest_streaks[self.seat], self._streak)
        for position in first, second:
            self._cells[position] = TAKEN
            self.resting_rows[position // COLUMNS] = self._row(position - position % COLUMNS)

    def check_result(self, winner: int, matches: int | None) -> None:
        """Compare with a line that names `winner`: 1, 2, or 0 for a tie."""
        one, two = self.scores
        claim = f"Player {winner} wins" if winner else "it was a tie"
        claim += "" if matches is None else f" with {matches} matches"
        if not self.over:
            left = self.pairs - one - two
            raise LogError(f"the log says {claim}, but the table is not empty ({left} to match)")
        if winner != (one > two) + 2 * (two > one) or matches not in (None, max(one, two)):
            raise LogError(
                f"the log says {claim}, but by the tables Player 1 has {one} and Player 2 has {two}"
            )
