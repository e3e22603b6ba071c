"""What cannot be true of a row, as polars expressions."""

import functools
import operator
from typing import NamedTuple

import polars as pl

from groundwork.rules import LABELS, MAX_COLUMNS, MAX_PAIRS, Rules
from groundwork.wording import counted, listed
from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, seat_keys

MAX_GUESSES = 1_000_000


class Impossible(NamedTuple):
    """A test that is true of a bad row. The cause may name the row's cells, in braces."""

    test: pl.Expr
    cause: str


def required_columns(seats: int) -> list[str]:
    return [name for column in (MATCHES, GUESSES, LONGEST_STREAK) for name in column.names(seats)]


class RowTests:
    """The tests for rows of a number of seats, and the columns that follow from others."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._keys = seat_keys(seats)
        self._matches = [pl.col(f"{key}_matches") for key in self._keys]
        self.taken: pl.Expr = functools.reduce(operator.add, self._matches)
        self.winner = self._winner()
        cells = [f"{{{key}_matches}}" for key in self._keys]
        self._the_matches = f"the matches, {listed(cells, seats)},"
        self.of_results = [*self._of_each_cell(), *self._of_the_game()]
        self.of_rules = self._of_rules()
        self.of_players = self._of_players()
        self.of_columns = [_empty("columns"), _outside("columns", MAX_COLUMNS)]
        self._labels = [pl.lit("tie"), *map(pl.col, self._keys)]
        self.of_winner_label = self._of_winner_label()
        self.labels_are_exact = self._labels_are_exact()
        """Whether every row's `winner_label` is right to the letter, which is quick to tell."""

    def _winner(self) -> pl.Expr:
        if self._seats == 1:
            return pl.lit(1, pl.Int8)
        numbers = []
        for seat, matches in enumerate(self._matches):
            others = self._matches[:seat] + self._matches[seat + 1 :]
            is_ahead = matches > pl.max_horizontal(others)
            numbers.append((seat + 1) * is_ahead.cast(pl.Int8))
        return functools.reduce(operator.add, numbers)

    def _of_each_cell(self) -> list[Impossible]:
        required = required_columns(self._seats)
        counts = *required, "seed", "game"
        return [
            *map(_empty, (*required, "pairs", "stalemate", "winner", *self._keys)),
            *(Impossible(pl.col(name) < 0, f"{name} is negative") for name in counts),
            _outside("pairs", MAX_PAIRS),
            Impossible(
                pl.col("guesses") > MAX_GUESSES, f"guesses is past the limit of {MAX_GUESSES:,}"
            ),
        ]

    def _of_the_game(self) -> list[Impossible]:
        pairs = pl.col("pairs")
        stalemate = pl.col("stalemate")
        the_matches = self._the_matches
        alone = [Impossible(stalemate, "a player alone cannot pass, so there is no stalemate")]
        return [
            Impossible(
                (pl.max_horizontal(self._matches) > pairs) | (~stalemate & (pairs != self.taken)),
                f"{the_matches} do not add up to the {{pairs}} pairs",
            ),
            *(alone if self._seats == 1 else []),
            Impossible(
                stalemate & (pairs - 2 < self.taken),
                f"{the_matches} leave too few of the {{pairs}} pairs for a stalemate",
            ),
            Impossible(
                pl.col("guesses") < self.taken, f"{the_matches} need more than {{guesses}} guesses"
            ),
            *map(_streak_beyond_matches, self._keys),
            Impossible(
                pl.col("winner") != self.winner, f"{the_matches} contradict the winner, {{winner}}"
            ),
        ]

    def _of_rules(self) -> list[Impossible]:
        rules = pl.col("rules")
        by_rank = rules.is_in([label for label in LABELS if Rules(label=label).by_rank])
        no_extra_turn = rules.is_in(
            [label for label in LABELS if not Rules(label=label).extra_turn]
        )
        longest_streak = pl.max_horizontal(f"{key}_longest_streak" for key in self._keys)
        return [
            Impossible(
                ~rules.is_in(LABELS).fill_null(False),
                f"rules is {{rules}}, not one of {', '.join(LABELS)}",
            ),
            Impossible(
                by_rank & (pl.col("pairs") % 2 == 1), "by rank, {pairs} pairs cannot be dealt"
            ),
            Impossible(
                no_extra_turn & (longest_streak > 1),
                "with no extra turn, no streak is longer than 1",
            ),
        ]

    def _of_players(self) -> list[Impossible]:
        cause = f"players is {{players}}, but there are columns for {counted(self._seats, 'seat')}"
        return [_empty("players"), Impossible(pl.col("players") != self._seats, cause)]

    def _of_winner_label(self) -> list[Impossible]:
        label = pl.coalesce(
            pl.when(self.winner == number).then(label) for number, label in enumerate(self._labels)
        )
        return [
            _empty("winner_label"),
            Impossible(
                pl.col("winner_label").str.to_lowercase() != label.str.to_lowercase(),
                f"{self._the_matches} contradict the winner_label, {{winner_label}}",
            ),
        ]

    def _labels_are_exact(self) -> pl.Expr:
        is_exact = pl.any_horizontal(
            (pl.col("winner") == number) & (pl.col("winner_label") == label)
            for number, label in enumerate(self._labels)
        )
        return is_exact.fill_null(False).all()


row_tests = functools.cache(RowTests)


def _empty(name: str) -> Impossible:
    return Impossible(pl.col(name).is_null(), f"{name} is empty")


def _outside(name: str, most: int) -> Impossible:
    return Impossible(~pl.col(name).is_between(1, most), f"{name} is {{{name}}}, not 1 to {most}")


def _streak_beyond_matches(key: str) -> Impossible:
    matches = pl.col(f"{key}_matches")
    return Impossible(
        ~pl.col(f"{key}_longest_streak").is_between(matches.sign(), matches),
        f"{key}_longest_streak is {{{key}_longest_streak}}, with {{{key}_matches}} matches",
    )
