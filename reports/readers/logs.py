"""Read the games in a transcript: ours, or any log that prints the table after each guess."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from reports.errors import BadFileError, UnrelatedFileError
from reports.labels import UNKNOWN_PLAYERS
from reports.notices import Notify
from reports.readers.checks import MAX_PAIRS, PLACE, to_blocks
from reports.readers.lines import Kind, classify
from reports.readers.logged_game import COLUMNS, FACE_DOWN, TAKEN, LogError, LoggedGame, mismatch
from reports.rows import RESULTS, SCHEMA, Block

_COLUMNS = {name: SCHEMA[name] for name in ("seed", "pairs", "p1", "p2", "game", *RESULTS)}
_GAMES_IN_A_BLOCK = 10_000


def read_transcript(lines: Iterable[str], name: str, notify: Notify) -> Iterator[Block]:
    reader = _Reader()
    try:
        for reader.line, text in enumerate(lines, 1):
            # Only the very last line can lack a newline, and it may have been cut anywhere.
            if stripped := text.strip():
                reader.read(stripped, maybe_cut=text[-1] != "\n")
                if len(reader.rows) >= _GAMES_IN_A_BLOCK:
                    yield from reader.take_blocks(name)
    except LogError as error:
        raise BadFileError(f"{name}, line {reader.line}: {error}.") from None
    if reader.unfinished:
        cut = f"the last game, from line {reader.game_line}, is cut short"
        if not reader.finished_games:
            raise BadFileError(f"{name} is truncated: {cut}, and there is no other.")
        notify(f"Warning: in {name}, {cut}. It is left out.")
    elif not reader.finished_games:
        raise UnrelatedFileError(
            f"{name} holds no games: it has neither tables of OO and XX nor a CSV header "
            "with p1_matches. `bench simulate` writes a transcript."
        )
    yield from reader.take_blocks(name)


class _Reader:
    """Groups lines into tables, and tables into games."""

    def __init__(self) -> None:
        self.line = self.game_line = self.finished_games = 0
        self.rows: list[tuple[Any, ...]] = []
        self._table_line = self._row = 0
        self._changed_rows: dict[int, list[str]] = {}
        self._begin(26, None)

    def _begin(self, pairs: int, header: tuple[int | None, ...] | None) -> None:
        """Start a game. One with a `header` is in our own format, so its sentences are binding."""
        self._game, self._header, self.game_line = LoggedGame(pairs), header, self.line
        self._labels = list(UNKNOWN_PLAYERS)
        self._passing = self._result_seen = self._over = False

    @property
    def unfinished(self) -> bool:
        begun = not self._over and (self._header or self._game.guesses)
        return bool(begun or (self._row and not self._over) or self._shows_cards())

    def _shows_cards(self) -> bool:
        return any(set(cells) - {FACE_DOWN, TAKEN} for cells in self._changed_rows.values())

    def take_blocks(self, name: str) -> Iterator[Block]:
        rows, self.rows = self.rows, []
        if rows:
            frame = pl.DataFrame(rows, {**_COLUMNS, PLACE: pl.Int64()}, orient="row")
            yield from to_blocks(frame, f"{name}, line")

    def read(self, text: str, maybe_cut: bool) -> None:
        if text == self._game.resting_rows[self._row]:  # most lines
            return self._end_row()
        kind, content = classify(text)
        width = min(COLUMNS, 2 * self._game.pairs - self._row * COLUMNS)
        if kind is Kind.CELLS and len(content) == width:
            self._changed_rows[self._row] = content
            return self._end_row()
        if maybe_cut and (self._row or kind in (Kind.CELLS, Kind.GARBLED, Kind.PLAYER)):
            return None
        if kind is Kind.GARBLED:
            raise LogError(
                f"{content[:20]!r} is no cell of a table: write OO, XX or a card like 4D"
            )
        # Outside a table, a line of one or two faces only names the cards that were turned.
        if kind is Kind.CELLS and (self._row or len(content) > 2 or FACE_DOWN in content):
            raise LogError(f"this row has {len(content)} cells, not {width}")
        if self._row:
            raise LogError(
                f"the table stops after {self._row} of its {len(self._game.resting_rows)} rows"
            )
        return self._read_sentence(kind, content)

    def _end_row(self) -> None:
        if not self._row:
            self._table_line = self.line
        self._row += 1
        if self._row == len(self._game.resting_rows):
            self.line = self._table_line  # errors point at the table's first row
            self._read_table()
            self._row, self._changed_rows = 0, {}

    def _read_table(self) -> None:
        rows = self._changed_rows
        if self._over or (not self._header and self._looks_freshly_dealt()):
            cells = {
                row: rows.get(row) or resting.split()
                for row, resting in enumerate(self._game.resting_rows)
            }
            if self._over and any(TAKEN in row for row in cells.values()):
                if self._shows_cards():
                    raise LogError("a card is turned after the game has ended")
                return
            if self._over:
                if sum(row.count(FACE_DOWN) for row in cells.values()) + 2 < 2 * self._game.pairs:
                    return  # the whole deal, shown face up
                self._begin(self._game.pairs, None)
                rows = cells
            else:
                raise LogError(
                    f"a new game begins, but that from line {self.game_line} is not over"
                )
        if not self._game.guesses and not self._header:
            self.game_line = self.line
        self._game.see_table(rows, self._passing)
        self._passing = False
        if self._game.over:
            self._finish_game()

    def _looks_freshly_dealt(self) -> bool:
        """Whether two or more taken pairs are all back. One pair back is another fault."""
        return sum(self._game.scores) > 1 and not any(
            TAKEN in self._changed_rows.get(row, resting)
            for row, resting in enumerate(self._game.resting_rows)
        )

    def _finish_game(self) -> None:
        game, (number, seed, _) = self._game, self._header or (None, None, None)
        results = (*game.scores, game.guesses, *game.longest_streaks, game.stalemate)
        self.rows.append((seed, game.pairs, *self._labels, number, *results, self.game_line))
        self.finished_games += 1
        self._over = True

    def _read_sentence(self, kind: Kind, content: Any) -> None:
        game = self._game
        if kind is Kind.TURN:
            seat, self._passing = content
            if self._header and not self._over and seat != game.seat:
                raise LogError(f"Player {seat + 1} moves, but it is Player {game.seat + 1}'s turn")
        elif kind is Kind.MATCH:
            self._check_match(*content)
        elif kind is Kind.HEADER:
            if self.unfinished:
                raise LogError(
                    f"a new game begins, but that from line {self.game_line} is not over"
                )
            if not 1 <= content[2] <= MAX_PAIRS:
                raise LogError(f"a table has 1 to {MAX_PAIRS} pairs, not {content[2]}")
            self._begin(content[2], content)
        elif kind is Kind.PLAYER and self._header and not game.guesses:
            self._labels[content[0]] = content[1]
        elif kind is Kind.STALEMATE and game.guesses and not self._over:
            raise LogError(
                "the log says both players passed, but the last two guesses are no passes"
            )
        elif kind is Kind.RESULT and game.guesses and not self._result_seen:
            game.check_result(*content)
            self._result_seen = True  # what follows may be a summary of all the games

    def _check_match(self, one: str, two: str) -> None:
        if one == two:
            raise LogError(f"{one} is matched with itself: one card was turned twice in a guess")
        if cause := mismatch(one, two):
            raise LogError(f"{one} and {two} are called a match, but {cause}")
        if self._header and {one, two} != set(self._game.last_faces):
            raise LogError(f"{one} and {two} are called a match, but the table shows other cards")
