"""Read an experiment's table of flips: a row for each card turned, in order."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from groundwork.labels import printable
from groundwork.messages import Option
from groundwork.wording import counted, listed
from reports.errors import BadFileError
from reports.flips import ImpossibleFlip, Onlooker, SeenGame
from reports.readers.checks import MISSING, PLACE
from reports.readers.reading import Reading

COLUMNS = "player", "game", "position", "card"
Table = frozenset[str]
"""Its positions."""


class FlipsFormat(NamedTuple):
    mapped: Mapping[str, str] = {}
    """The file's own names for some of the COLUMNS."""
    players: int = 1
    pairs: int | None = None
    """Those of a game that is cut short."""

    @property
    def headers(self) -> dict[str, str]:
        return {column: self.mapped.get(column, column) for column in COLUMNS}

    @property
    def is_mapped(self) -> bool:
        return bool(self.mapped)


class _Flip(NamedTuple):
    place: int
    player: str
    game: str
    position: str
    card: str


class _Followed(NamedTuple):
    start: _Flip
    onlooker: Onlooker

    @property
    def table(self) -> Table:
        """As much of it as was seen."""
        return frozenset(map(str, self.onlooker.cards))


def read_flips(
    cells: pl.DataFrame, where: str, form: FlipsFormat, reading: Reading
) -> Iterator[SeenGame]:
    by_game: dict[str, list[_Flip]] = defaultdict(list)
    for flip in _flips(cells, where, form):
        by_game[flip.game].append(flip)
    games: list[list[_Flip]] = []
    for flips in by_game.values():
        games += _of_each_player(flips, where) if form.players == 1 else [flips]
    followed = []
    for flips in sorted(games, key=lambda flips: flips[0].place):
        onlooker = Onlooker()
        if impossible := _follow(onlooker, flips, form.players):
            place, cause = impossible
            reading.reject(where, place, printable(cause), _remedy(form))
        else:
            followed.append(_Followed(flips[0], onlooker))
    yield from _on_their_tables(followed, where, form.pairs, reading)


def _flips(cells: pl.DataFrame, where: str, form: FlipsFormat) -> Iterable[_Flip]:
    for column in COLUMNS:
        is_empty = cells[column].is_null()
        if column in ("game", "position"):
            is_empty |= cells[column].str.to_lowercase().is_in(MISSING)
        for row in is_empty.arg_true()[:1]:
            raise BadFileError(
                f"{where} {cells[PLACE][row]}: {form.headers[column]} has no value. Fill it in, or "
                "remove the row if no card was turned."
            )
    return map(_Flip._make, cells.select(PLACE, *COLUMNS).iter_rows())


def _remedy(form: FlipsFormat) -> str:
    apart = "of a player " if form.players == 1 else ""
    return f"Mend the row, and see that no two games {apart}have the same {form.headers['game']}; "


def _follow(onlooker: Onlooker, flips: Iterable[_Flip], players: int) -> tuple[int, str] | None:
    """Returns the place of the first impossible flip, if there is one, and the cause."""
    for flip in flips:
        try:
            onlooker.see(flip.player, flip.position, flip.card)
        except ImpossibleFlip as error:
            return flip.place, f"in game {flip.game}, {error}"
        if len(onlooker.seats) > players:
            return flip.place, f"{flip.player} makes {players + 1} players in game {flip.game}"
    return None


def _of_each_player(flips: list[_Flip], where: str) -> list[list[_Flip]]:
    """Those of a game that they really shared would each pass for one that was cut short."""
    by_player: dict[str, list[_Flip]] = defaultdict(list)
    for flip in flips:
        by_player[flip.player].append(flip)
    players = len(by_player)
    turns = sum(1 for _ in itertools.groupby(flip.player for flip in flips))
    if turns > players and not _follow(together := Onlooker(), flips, players) and together.taken:
        raise BadFileError(
            f"{where} {flips[0].place}: {printable(listed(list(by_player)))} take turns in game "
            f"{printable(flips[0].game)}. If they played together, add "
            + Option("players", players)
            + "."
        )
    return list(by_player.values())


def _on_their_tables(
    games: Sequence[_Followed], where: str, pairs: int | None, reading: Reading
) -> Iterator[SeenGame]:
    """A game that is cut short was on the table of the whole games that have its positions."""
    tables_of: dict[str, set[Table]] = defaultdict(set)
    for game in games:
        if game.onlooker.is_cleared:
            tables_of[game.start.player].add(game.table)
    every_table: set[Table] = set().union(*tables_of.values())
    every_position = frozenset[str]().union(*(game.table for game in games))
    for game in games:
        onlooker = game.onlooker
        if onlooker.is_cleared:
            tables = [game.table]
        else:
            tables = _holding(game, tables_of[game.start.player], pairs)
            tables = tables or _holding(game, every_table, pairs)
            if pairs and not tables:
                tables = [_filled(game.table, every_position, 2 * pairs)]
        if len({len(table) for table in tables}) != 1:
            cause = "is not played to its end, so the size of its table is not known"
            remedy = "Give " + Option("pairs") + "; "
        elif onlooker.least_cards > len(tables[0]):
            cause = f"shows more cards than a table of {counted(len(tables[0]) // 2, 'pair')} has"
            remedy = "Check " + Option("pairs") + "; "
        else:
            name = game.start.game, tuple(onlooker.seats)
            positions = min(sorted(table, key=_natural) for table in tables)
            yield onlooker.game(name, list(onlooker.seats), positions)
            continue
        if not onlooker.taken:
            cause += " (it has no match: two cards match only if `card` is the same)"
        which = printable(f"game {game.start.game} of {game.start.player}")
        reading.reject(where, game.start.place, f"{which} {cause}", remedy)


def _holding(game: _Followed, tables: Collection[Table], pairs: int | None) -> list[Table]:
    seen = game.table
    return [table for table in tables if seen <= table and pairs in (None, len(table) // 2)]


def _filled(seen: Table, every_position: Table, cards: int) -> Table:
    """A table of so many cards, of which some were never turned."""
    known = every_position if len(every_position) <= cards else seen
    spare = (f"\uffff{index}" for index in range(cards - len(known)))
    return known.union(spare) if len(known) <= cards else frozenset(sorted(known)[:cards])


def _natural(position: str) -> list[tuple[int, str]]:
    """It sorts b2 before b10."""
    parts = re.split(r"([0-9]+)", position)
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(parts)]
