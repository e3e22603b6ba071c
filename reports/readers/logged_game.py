"""Follow one logged game from its tables alone, and refuse what the rules do not allow."""

from typing import NamedTuple

from groundwork.messages import Option
from groundwork.rules import Rules, Tool
from groundwork.wording import listed
from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, STALEMATE
from reports.errors import BadFileError
from reports.rows import GameResult

FACE_DOWN = "OO"
TAKEN = "XX"
_COLOURS = {"D": "red", "H": "red", "S": "black", "C": "black"}
_RANKS = {"1": "A", "10": "T", "11": "J", "12": "Q", "13": "K"}


class LogError(Exception):
    """The log contradicts itself or the rules. Without a `line`, it is the one being read."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


class _LoneCard(NamedTuple):
    position: int
    face: str
    line: int


class LoggedGuess(NamedTuple):
    seat: int
    first: int
    second: int
    passed: bool
    is_ordered: bool
    """Whether the log shows which card was turned first."""


def kind_of(face: str, rules: Rules) -> str:
    """What a face shares with those that match it."""
    return face[:-1] if rules.by_rank else f"{_COLOURS.get(face[-1], '')} {face[:-1]}".strip()


class LoggedGame:
    """What the tables so far have shown. `seat` is 0 on the turn of whoever started."""

    def __init__(self, rules: Rules, keeps_guesses: bool = False) -> None:
        if unknown := rules.unknown_to(Tool.TRANSCRIPT_READER):
            raise BadFileError(f"No transcript can be checked under {unknown}. Analyse its rows.")
        self.rules = rules
        self.pairs = rules.pairs
        self.columns = rules.columns
        self.seat = self.last_mover = self.guesses = 0
        self.kept_guesses: list[LoggedGuess] | None = [] if keeps_guesses else None
        self._lying_open: set[int] = set()
        """Matched cards that have not yet been shown as taken. Some programs leave them face up."""
        self.scores = [0] * rules.players
        self.longest_streaks = [0] * rules.players
        self.last_faces: tuple[str, ...] = ()
        self.lone_card: _LoneCard | None = None
        """The first card of a guess whose second has not been shown yet."""
        self._shows_each_card: dict[int, bool] = {}
        """By seat, whether a table follows its first card too. Its first guess decides."""
        self._streak = self._passes_in_a_row = 0
        self._cells = [FACE_DOWN] * (2 * self.pairs)
        self.face_at: dict[int, str] = {}
        self._position_of: dict[str, int] = {}
        self.resting_rows = [self._row(start) for start in range(0, 2 * self.pairs, self.columns)]
        """Each row as it would be printed with no card up."""

    def _row(self, start: int) -> str:
        return " ".join(self._cells[start : start + self.columns])

    def _place(self, position: int) -> str:
        row, column = divmod(position, self.columns)
        return f"row {row + 1}, column {column + 1}"

    @property
    def stalemate(self) -> bool:
        return self._passes_in_a_row == self.rules.players

    @property
    def over(self) -> bool:
        return self.stalemate or sum(self.scores) == self.pairs

    def _face(self, cell: str) -> str:
        """A card's face in one spelling.

        Past 26 pairs cards are numbered; else 1 is the ace, and so on.
        """
        return cell if self.pairs > 26 else _RANKS.get(cell[:-1], cell[:-1]) + cell[-1]

    def _mismatch(self, one: str, two: str) -> str:
        """Why two different faces are no pair; nothing if they are one."""
        if one[:-1] != two[:-1]:
            return "their ranks differ"
        if kind_of(one, self.rules) == kind_of(two, self.rules):
            return ""
        return (
            "their colours differ (if any two of a rank match, add " + Option("match", "rank") + ")"
        )

    def is_turned(self, position: int, cell: str) -> bool:
        """Whether this shows a card that is not just lying there, matched."""
        lying = self._cells[position] == TAKEN and self.face_at[position] == self._face(cell)
        return cell not in (FACE_DOWN, TAKEN) and not lying

    def see_table(self, rows: dict[int, list[str]], passed: bool, line: int) -> None:
        """Take in a table, given the cells of the rows that differ from `resting_rows`."""
        shown = {
            position: self._face(cell)
            for row, cells in rows.items()
            for position, cell in enumerate(cells, row * self.columns)
            if cell != self._cells[position]
        }
        self._lying_open = {at for at in self._lying_open if shown.get(at) == self.face_at[at]}
        changes = [change for change in shown.items() if change[0] not in self._lying_open]
        self._check_taken_cards(changes)
        lone = self.lone_card
        if lone and (len(changes) < 2 or (lone.position, lone.face) not in changes):
            raise self.only_one_is_up(lone)
        if not changes:
            return
        for position, face in changes:
            self._check_face(position, face)
        if len(changes) == 1:
            self.lone_card = _LoneCard(*changes[0], line)
            if self._shows_each_card.get(self.seat) is False:
                raise self.only_one_is_up(self.lone_card)
            return
        if len(changes) > 2:
            faces = ", ".join(face for _, face in changes[:4]) + (", ..." if changes[4:] else "")
            cause = f"{len(changes)} cards are face up ({faces}), but a guess turns two"
            if len(changes) == 4 and {face for _, face in changes} > set(self.last_faces) != set():
                cause += "; the last two are no match, as " + self._mismatch(*self.last_faces)
            raise LogError(cause)
        if self._shows_each_card.setdefault(self.seat, bool(lone)) and not lone:
            raise LogError(
                "two cards are turned at once, though this player's earlier guesses have a table "
                "after each card; so a table is missing, or a card was turned twice in those"
            )
        self.lone_card = None
        (first, one), (second, two) = changes
        if self.kept_guesses is not None:
            turned = (second, first) if lone and lone.position == second else (first, second)
            self.kept_guesses.append(LoggedGuess(self.seat, *turned, passed, bool(lone)))
        self._guess(first, second, not self._mismatch(one, two), passed)
        self.last_faces = one, two

    def only_one_is_up(self, card: _LoneCard) -> LogError:
        cause = "one card was turned twice in a guess"
        if any(self.scores):
            cause = "the guess's other pick was an empty place, or that same card"
        return LogError(f"only {card.face} is face up: " + cause, card.line)

    def _check_taken_cards(self, changes: list[tuple[int, str]]) -> None:
        if vanished := [position for position, cell in changes if cell == TAKEN]:
            faces = [self.face_at.get(position, "") for position in vanished]
            if sorted(faces) == sorted(self.last_faces):
                raise LogError(
                    f"{' and '.join(faces)} were taken as a match, but " + self._mismatch(*faces)
                )
            raise LogError(f"the card at {self._place(vanished[0])} is gone, but was never matched")
        for position, cell in changes:
            if self._cells[position] == TAKEN:
                state = (
                    "is on the table again"
                    if cell == FACE_DOWN
                    else f"its empty place is picked and shows {cell}"
                )
                card = f"{self.face_at[position]} at {self._place(position)}"
                raise LogError(f"{card} was matched, but {state}")

    def _check_face(self, position: int, face: str) -> None:
        earlier = self.face_at.setdefault(position, face)
        if earlier != face:
            raise LogError(f"the card at {self._place(position)} changed from {earlier} to {face}")
        home = self._position_of.setdefault(face, position)
        if home != position:
            places = f"{self._place(home)} and {self._place(position)}"
            raise LogError(f"{face} changed place or appears twice: at {places}")

    def _guess(self, first: int, second: int, matched: bool, passed: bool) -> None:
        if passed and self.rules.players == 1:
            raise LogError("a player alone cannot pass")
        if passed and matched:
            raise LogError("a pass turned a pair, but a pass is a miss")
        self.guesses += 1
        self._passes_in_a_row = self._passes_in_a_row + 1 if passed else 0
        self.last_mover = self.seat
        if matched:
            self.scores[self.seat] += 1
            self._streak += 1
            self.longest_streaks[self.seat] = max(self.longest_streaks[self.seat], self._streak)
            self._lying_open |= {first, second}
            for position in first, second:
                self._cells[position] = TAKEN
                row = position // self.columns
                self.resting_rows[row] = self._row(row * self.columns)
        if not self.rules.keeps_turn(matched):
            self.seat = (self.seat + 1) % self.rules.players
            self._streak = 0

    def result(self) -> GameResult:
        return GameResult.of(
            {
                MATCHES: self.scores,
                GUESSES: self.guesses,
                LONGEST_STREAK: self.longest_streaks,
                STALEMATE: self.stalemate,
            }
        )

    def change_names(self) -> None:
        """Swap the players' results, for a finished game that Player 2 started."""
        self.scores.reverse()
        self.longest_streaks.reverse()
        if self.kept_guesses:
            self.kept_guesses = [one._replace(seat=1 - one.seat) for one in self.kept_guesses]

    def check_match(self, one: str, two: str, on_table: bool) -> None:
        """Compare with a line that calls two cards a match."""
        one = self._face(one)
        two = self._face(two)
        if TAKEN in (one, two):
            raise LogError(f"{one} and {two} are called a match, but {TAKEN} is an empty place")
        if one == two:
            raise LogError(f"{one} is matched with itself: one card was turned twice in a guess")
        if cause := self._mismatch(one, two):
            raise LogError(f"{one} and {two} are called a match, but " + cause)
        if on_table and {one, two} != set(self.last_faces):
            raise LogError(f"{one} and {two} are called a match, but the table shows other cards")

    def check_result(self, winner: int, scores: tuple[int, ...]) -> None:
        """Compare with a line that names `winner`: a player's number, or 0 for a tie."""
        claim = f"Player {winner} wins" if winner else "it was a tie"
        claim += f" with {' to '.join(map(str, scores))} matches" if scores else ""
        if not self.over:
            left = self.pairs - sum(self.scores)
            raise LogError(f"the log says {claim}, but the table is not empty ({left} to match)")
        best_first = sorted(self.scores, reverse=True)
        is_tie = self.scores.count(best_first[0]) > 1
        leader = 0 if is_tie else 1 + self.scores.index(best_first[0])
        if winner != leader or list(scores) != best_first[: len(scores)]:
            have = [f"Player {number} has {score}" for number, score in enumerate(self.scores, 1)]
            raise LogError(f"the log says {claim}, but by the tables {listed(have, len(have))}")
