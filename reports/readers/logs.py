"""Read the games in a transcript: ours, or any log that prints the table after each guess."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

import polars as pl

from groundwork.labels import Seating, player_names
from groundwork.rules import LABELS, LIMITS, USUAL, Rules
from reports.columns import seat_keys, statistic_names
from reports.errors import BadFileError, UnrelatedFileError
from reports.readers.checks import PLACE, to_blocks
from reports.readers.lines import SIGN_OF_A_GAME, Claim, Header, LineKind, classify, seat_named
from reports.readers.logged_game import FACE_DOWN, TAKEN, LogError, LoggedGame, LoggedGuess
from reports.readers.movers import Movers
from reports.readers.reading import Reading
from reports.rows import Block, GameResult
from reports.stats.log_checks import LogChecks
from reports.storage.schema import COLUMN_TYPES

_GAMES_IN_A_BLOCK = 10_000
_PIECE_LETTERS = 2**20


class FinishedGame(NamedTuple):
    """A game that has been read to its end. `line` is its first."""

    seed: int | None
    number: int | None
    rules: Rules
    seating: Seating
    result: GameResult
    line: int
    checks: LogChecks
    guesses: Sequence[LoggedGuess] = ()
    """Where they were asked for."""
    faces: Mapping[int, str] = {}
    """By position, those that the guesses show."""

    def row(self) -> tuple[Any, ...]:
        results = self.result.cells().values()
        return self.seed, self.number, *self.rules, *self.seating, *results, self.line


def _as_frame(games: Iterable[FinishedGame], seats: int) -> pl.DataFrame:
    names = "seed", "game", *USUAL.figures, *seat_keys(seats), *statistic_names(seats)
    schema = {name: COLUMN_TYPES[name] for name in names} | {PLACE: pl.Int64()}
    return pl.DataFrame([game.row() for game in games], schema, orient="row")


def _no_games_in(name: str) -> UnrelatedFileError:
    return UnrelatedFileError(
        f"{name} holds no games: it has neither tables of OO and XX nor a CSV header with "
        "p1_matches.",
        "`bench simulate` writes a transcript.",
    )


def _may_begin_a_game(text: str) -> bool:
    whole = pl.Series([text])
    if not whole.str.contains(SIGN_OF_A_GAME).item():
        return False
    lines = whole.str.extract_all(f"(?m)^.*(?:{SIGN_OF_A_GAME}).*$").item()
    return any(classify(line.strip())[0] in (LineKind.HEADER, LineKind.CELLS) for line in lines)


def refuse_if_long_and_unrelated(text: TextIO, name: str) -> None:
    """A search is far quicker than the reader, which has more to say about a short text."""
    pieces = 0
    while piece := text.read(_PIECE_LETTERS):
        pieces += 1
        if _may_begin_a_game(piece + text.readline(_PIECE_LETTERS)):
            break
    else:
        if pieces > 1:
            raise _no_games_in(name)
    text.seek(0)


def read_log(lines: Iterable[str], name: str, reading: Reading) -> Iterator[Block]:
    for games in _read_games(lines, name, reading, _Reader(reading.rules)):
        for game in games:
            reading.log_checks.add(game.checks)
        for seats, alike in itertools.groupby(games, lambda game: game.rules.players):
            yield from to_blocks(_as_frame(alike, seats), f"{name}, line", reading)


def read_guesses(lines: Iterable[str], name: str, reading: Reading) -> Iterator[FinishedGame]:
    """The games of a transcript, each with its guesses."""
    for games in _read_games(lines, name, reading, _Reader(reading.rules, keeps_guesses=True)):
        yield from games


def _read_games(
    lines: Iterable[str], name: str, reading: Reading, reader: "_Reader"
) -> Iterator[list[FinishedGame]]:
    skipping = None
    skipped = len(reading.skipped)
    games_at_once = 1 if reader.keeps_guesses else _GAMES_IN_A_BLOCK
    for number, text in enumerate(lines, 1):
        waiting = [(number, text)] if text.strip() else []
        while waiting:
            line = waiting.pop(0)
            if skipping:
                if start := skipping.look(*line):
                    waiting = start + waiting
                    skipping = None
                continue
            try:
                reader.read(*line)
            except LogError as error:
                reading.reject(f"{name}, line", error.line or reader.line, str(error))
                waiting, skipping = reader.abandon(line, error, waiting)
        if len(reader.games) > games_at_once:  # a line to come may yet contradict the last game
            yield reader.games[:-1]
            del reader.games[:-1]
    if reader.unfinished:
        cut = f"the last game, from line {reader.game_line}, is cut short"
        if not reader.games and len(reading.skipped) == skipped:
            raise BadFileError(f"{name} is truncated: {cut}, and there is no other.")
        reading.notify(f"Warning: in {name}, {cut}. It is left out.")
    elif not reader.games and len(reading.skipped) == skipped:
        raise _no_games_in(name)
    yield reader.games


Lines = list[tuple[int, str]]


class _Skipping:
    """Passes over the rest of an illegal game. Its first tables would look like a new game's."""

    def __init__(self, until_header: bool, under_way: bool) -> None:
        self._until_header = until_header
        self._under_way = under_way
        self._kept: Lines = []
        self._rows: list[tuple[int, list[str]]] = []

    def look(self, number: int, text: str) -> Lines:
        """The lines with which the next game starts, once they are there."""
        kind, content = classify(text.strip())
        if kind is LineKind.HEADER:
            return [(number, text)]
        if self._until_header:
            return []
        self._kept.append((number, text))
        if kind is LineKind.RESULT and content.wording is None:
            self._under_way = True
            self._kept = []
            self._rows = []
        elif kind is LineKind.CELLS and len(content) == USUAL.columns:
            self._rows = [*self._rows[-3:], (number, content)]
            shown = [cell for _, cells in self._rows for cell in cells if cell != FACE_DOWN]
            self._under_way |= len(shown) > 8
            if self._under_way and len(self._rows) == 4 and len(shown) <= 2 and TAKEN not in shown:
                return self._kept
            if len(self._rows) == 4:
                self._kept = [kept for kept in self._kept if kept[0] > self._rows[0][0]]
        return []


class _NotOver(LogError):
    """A new game begins too soon."""


class _Reader:
    """Groups lines into tables, and tables into games."""

    def __init__(self, rules: str, keeps_guesses: bool = False) -> None:
        self.keeps_guesses = keeps_guesses
        self.line = self.game_line = self._row = 0
        self.games: list[FinishedGame] = []
        self._rules = rules
        self._chatter = set[str]()
        self._movers = Movers()
        self._table: Lines = []
        self._changed_rows: dict[int, list[str]] = {}
        self._begin(None)

    def _begin(self, header: Header | None, like: LoggedGame | None = None) -> None:
        """Start a game. One with a `header` is in our own format, so its sentences are binding."""
        rules = header.rules if header else Rules(like.pairs if like else USUAL.pairs, self._rules)
        self._game = LoggedGame(rules, self.keeps_guesses)
        self._header = header
        self.game_line = self.line
        self._labels = list(player_names(rules.players))
        self._named = set[int]()
        self._passing = self._result_seen = self._over = False

    def abandon(
        self, line: tuple[int, str], error: LogError, waiting: Lines
    ) -> tuple[Lines, _Skipping | None]:
        """Drop the game. Returns the lines to read next, and what may pass over them."""
        if self._over:
            self.games.pop()
        again = self._table if self._table and self._table[-1] == line else [*self._table, line]
        skipping = _Skipping(bool(self._header), self._game.over or sum(self._game.scores) > 1)
        number, text = line
        kind, _ = classify(text.strip())
        if isinstance(error, _NotOver):
            again = [line] if kind is LineKind.HEADER else again
        elif kind is not LineKind.HEADER or self.game_line == number:
            again = []
        self._row = 0
        self._table = []
        self._changed_rows = {}
        self._movers = Movers()
        self._begin(None)
        return again + waiting, None if isinstance(error, _NotOver) else skipping

    @property
    def unfinished(self) -> bool:
        begun = not self._over and (self._header or self._game.guesses or self._game.lone_card)
        return bool(begun or (self._row and not self._over) or self._shows_new_cards())

    def _shows_new_cards(self) -> bool:
        return any(
            self._game.is_turned(at, cell)
            for row, cells in self._changed_rows.items()
            for at, cell in enumerate(cells, row * self._game.columns)
        )

    def read(self, number: int, line: str) -> None:
        self.line = number
        text = line.strip()
        if text == self._game.resting_rows[self._row]:  # most lines
            return self._end_row(line)
        kind, content = classify(text)
        columns = self._game.columns
        width = min(columns, 2 * self._game.pairs - self._row * columns)
        if kind is LineKind.CELLS and len(content) == width:
            self._changed_rows[self._row] = content
            return self._end_row(line)
        # Only the very last line can lack a newline, and it may have been cut anywhere.
        cut = line[-1] != "\n" and (
            self._row or kind in (LineKind.CELLS, LineKind.GARBLED, LineKind.PLAYER)
        )
        if cut or kind is LineKind.BORDER:
            return None
        if kind is LineKind.GARBLED:
            raise LogError(
                f"{content[:20]!r} is no cell of a table: write OO, XX or a card like 4D"
            )
        # Outside a table, a line of one or two faces only names the cards that were turned.
        if kind is LineKind.CELLS and (self._row or len(content) > 2 or FACE_DOWN in content):
            raise LogError(f"this row has {len(content)} cells, not {width}")
        if self._row:
            raise LogError(
                f"the table stops after {self._row} of its {len(self._game.resting_rows)} rows"
            )
        return self._read_sentence(kind, content)

    def _end_row(self, line: str) -> None:
        self._table.append((self.line, line))
        self._row += 1
        if self._row == len(self._game.resting_rows):
            self.line = self._table[0][0]  # errors point at the table's first row
            self._read_table()
            self._row = 0
            self._table = []
            self._changed_rows = {}

    def _not_over(self) -> LogError:
        return _NotOver(f"a new game begins, but that from line {self.game_line} is not over")

    def _read_table(self) -> None:
        rows = self._changed_rows
        game = self._game
        if self._over or not self._header:
            whole = {
                row: rows.get(row) or resting.split()
                for row, resting in enumerate(game.resting_rows)
            }
            cells = [cell for row in whole.values() for cell in row]
            fresh = TAKEN not in cells and cells.count(FACE_DOWN) + 2 >= len(cells)
            if (
                (self._over or not game.guesses)
                and not fresh
                and {TAKEN, FACE_DOWN}.isdisjoint(cells)
            ):
                return  # the whole deal, shown face up
            if self._over and not fresh:
                if self._shows_new_cards():
                    raise LogError("a card is turned after the game has ended")
                return
            if self._over and not game.rules.is_classic:
                self._begin(None)
                raise LogError("a new game begins without its first line, which names its players")
            if self._over:
                self._begin(None, game)
                rows = whole
            elif fresh and sum(game.scores) > 1:  # one pair back on the table is another fault
                raise self._not_over()
        if not (self._game.guesses or self._game.lone_card or self._header):
            self.game_line = self.line
        self._game.see_table(rows, self._passing, self.line)
        if self._header and self._game.lone_card:  # our own transcripts show both at once
            raise self._game.only_one_is_up(self._game.lone_card)
        self._passing &= self._game.lone_card is not None
        if self._game.over:
            self._finish_game()

    def _finish_game(self) -> None:
        game = self._game
        number = self._header.game if self._header else None
        seed = self._header.seed if self._header else None
        movers = self._movers
        self._movers = Movers()
        checks = LogChecks()
        if not self._header:
            checks = LogChecks(1, int(not movers.names_the_starter), movers.lines_checked)
            if game.guesses == game.pairs >= 10:
                raise LogError(
                    f"the game from line {self.game_line} shows {game.pairs} matches and not one "
                    "miss, so the log hides its misses. Print each miss with its two cards face up"
                )
            if movers.names_one_mover(game.guesses):
                raise LogError(
                    f"the game from line {self.game_line} gives every guess to one player, but a "
                    "log without a heading must be of two. Restore its first line, like `Memory "
                    "game 0 (seed 7, 26 pairs, rules standard, 1 player, 13 columns)`"
                )
            if movers.who_started():
                game.change_names()
        seating = tuple(self._labels)
        finished = FinishedGame(
            seed, number, game.rules, seating, game.result(), self.game_line, checks
        )
        if game.kept_guesses:
            finished = finished._replace(guesses=game.kept_guesses, faces=game.face_at)
        self.games.append(finished)
        self._over = True

    def _read_sentence(self, kind: LineKind, content: Any) -> None:
        game = self._game
        playing = self._game.guesses and not self._over
        if not (self._header or self._is_about_two(kind, content)):
            return
        if kind is LineKind.TURN:
            seat, self._passing = content
            if self._header and not self._over and seat != game.seat:
                raise LogError(f"Player {seat + 1} moves, but it is Player {game.seat + 1}'s turn")
            self._movers.hear_turn(self.line, seat, game.seat, game.last_mover if playing else None)
        elif kind is LineKind.START and not playing:
            self._movers.starter = content
        elif kind is LineKind.MATCH:
            faces, scorer = content
            if faces:
                one, other = faces
                game.check_match(one, other, on_table=bool(self._header))
            if scorer is not None and playing and game.rules.extra_turn:
                self._movers.hear_scorer(self.line, scorer, game.seat)
        elif kind is LineKind.HEADER:
            self._read_header(content)
        elif kind is LineKind.PLAYER and self._header and not game.guesses:
            seat, label = content
            if seat < game.rules.players:
                self._labels[seat] = label
        elif kind is LineKind.STALEMATE and playing:
            if game.rules.players == USUAL.players:
                raise LogError(
                    "the log says both players passed, but the last two guesses are no passes"
                )
            raise LogError("the log says all players passed, but they have not, in a row")
        elif kind is LineKind.RESULT and game.guesses and not self._result_seen:
            self._read_claim(content)

    def _is_about_two(self, kind: LineKind, content: object) -> bool:
        """Whether a sentence of another program's log leaves Player 3 and later ones out."""
        seat = seat_named(kind, content)
        if seat is not None and not self._over:
            self._named.add(seat)
        if len(self._named) > USUAL.players:
            raise LogError(
                "three players are named, but another program's log must be of two. Save the "
                "results as CSV rows, which may have up to six"
            )
        return seat is None or seat < USUAL.players

    def _read_header(self, header: Header) -> None:
        if self.unfinished:
            raise self._not_over()
        self._begin(None)
        self._header = header
        rules = header.rules
        for name, most in LIMITS.items():
            if not 1 <= getattr(rules, name) <= most:
                raise LogError(f"a table has 1 to {most} {name}, not {getattr(rules, name)}")
        if rules.label not in LABELS:
            raise LogError(
                f"the rules {rules.label[:40]!r} are not known; a newer release may know them"
            )
        self._begin(header)

    def _read_claim(self, claim: Claim) -> None:
        """Check a sentence that names the winner.

        A loose wording that is also used in mid-game is about a pair, and not the game.
        """
        if claim.wording is not None and not self._over:
            self._chatter.add(claim.wording)
        elif claim.wording not in self._chatter:
            self._game.check_result(claim.winner, claim.scores)
            self.games[-1].checks.winner_lines = int(not self._header)
            self._result_seen = True
            self._movers = Movers()  # a summary of all games may follow
