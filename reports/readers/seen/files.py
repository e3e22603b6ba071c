"""Choose the reader for each file that is to be fitted."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TextIO

import polars as pl

from groundwork.labels import printable
from groundwork.messages import Option
from groundwork.wording import listed
from reports.errors import BadFileError, UnrelatedFileError
from reports.flips import MOST_GUESSES, Move, SeenGame, seen_game
from reports.readers.checks import PLACE, column_name
from reports.readers.csv_cells import pieces, text_cells
from reports.readers.inputs import CsvFile, Input, opened
from reports.readers.logged_game import kind_of
from reports.readers.logs import read_guesses
from reports.readers.parquet_rows import loaded_strategies, scanned
from reports.readers.reading import Reading
from reports.readers.seen import flip_rows, guess_rows
from reports.readers.seen.flip_rows import FlipsFormat
from reports.readers.versions import Versions
from reports.rows import LoadedStrategies

_OF_GAMES = column_name("p1_matches")
_OF_GUESSES = column_name("first_face")
TOO_MANY = f"A fit takes up to {MOST_GUESSES:,} guesses, and 10,000 for each player are plenty."


def read_seen_games(
    source: Input, flips: FlipsFormat, reading: Reading, versions: Versions
) -> Iterator[SeenGame]:
    name = source.name

    def is_header(names: Collection[str]) -> bool:
        of_flips = [column for column in flips.headers.values() if column_name(column) in names]
        return len(of_flips) > 1 or _OF_GAMES in names or _OF_GUESSES in names

    strategies: LoadedStrategies = {}
    with opened(source, is_header) as file:
        if isinstance(file, Path):
            strategies = loaded_strategies(file, name)
            cells = _parquet_cells(file, name, flips)
            where = f"{name}, row"
        elif isinstance(file, CsvFile):
            cells = _csv_cells(file, name, flips)
            where = f"{name}, line"
        else:
            yield from _read_transcript(file, name, reading)
            return
    if "position" in cells:
        yield from flip_rows.read_flips(cells, where, flips, reading)
        return
    for game in guess_rows.read_guess_rows(cells, where, reading):
        versions.of(game.players, game.cards // 2, strategies, name)
        yield game


def _find_columns(headers: Sequence[str], name: str, flips: FlipsFormat) -> dict[str, int]:
    spelled = list(map(column_name, headers))
    if _OF_GAMES in spelled:
        raise UnrelatedFileError(
            f"{name} has a row for each game, which does not tell the cards that were turned.",
            "Give rows of guesses, from `bench explain --out`; or name the strategy itself.",
        )
    are_guesses = _OF_GUESSES in spelled and not flips.is_mapped
    wanted = {column: column for column in guess_rows.COLUMNS} if are_guesses else flips.headers
    for header in wanted.values():
        if spelled.count(column_name(header)) > 1:
            raise BadFileError(f"{name} has two columns called {header}. Remove one.")
    found = {
        column: spelled.index(column_name(header))
        for column, header in wanted.items()
        if column_name(header) in spelled
    }
    required = guess_rows.required_columns(found) if are_guesses else wanted
    missing = [column for column in required if column not in found]
    if missing and are_guesses:
        raise BadFileError(f"{name} lacks columns of rows of guesses: {', '.join(missing)}.")
    if missing:
        names = " or ".join(repr(wanted[column]) for column in missing)
        raise (BadFileError if "position" in found or "card" in found else UnrelatedFileError)(
            f"{name} has no column called {names}; it has {printable(listed(headers, 12))}. Flips "
            "need player, game, position and card. Name yours like "
            + Option("map", f"{missing[0]}=NAME")
            + "."
        )
    return found


def _check_size(rows: int, columns: Collection[str], name: str) -> None:
    if rows > (2 if "position" in columns else 1) * MOST_GUESSES:
        raise BadFileError(f"{name} is too large. {TOO_MANY} Give fewer games.")


def _parquet_cells(path: Path, name: str, flips: FlipsFormat) -> pl.DataFrame:
    with scanned(path, name) as scan:
        schema = scan.collect_schema()
        columns = _find_columns(schema.names(), name, flips)
        for column, index in columns.items():
            if (dtype := schema.dtypes()[index]).is_nested():
                raise BadFileError(f"{name}: {column} holds {dtype} values. Save it as text.")
        _check_size(scan.select(pl.len()).collect().item(), columns, name)
        as_text = {
            column: pl.nth(index).cast(pl.String).str.strip_chars().replace("", None)
            for column, index in columns.items()
        }
        return scan.select(**as_text).with_row_index(PLACE, 1).collect()


def _csv_cells(file: CsvFile, name: str, flips: FlipsFormat) -> pl.DataFrame:
    columns = _find_columns(file.header.cells, name, flips)
    parts = [pl.DataFrame(schema={PLACE: pl.Int64} | dict.fromkeys(columns, pl.String))]
    for piece in pieces(file.content, file.header):
        cells, overlong = text_cells(name, file.header, columns, piece)
        for line, cause in overlong:
            raise BadFileError(f"{name}, line {line}: {cause}.")
        parts.append(cells)
        _check_size(sum(part.height for part in parts), columns, name)
    return pl.concat(parts)


def _read_transcript(text: TextIO, name: str, reading: Reading) -> Iterator[SeenGame]:
    try:
        for game in read_guesses(text, name, reading):
            kinds = {position: kind_of(face, game.rules) for position, face in game.faces.items()}
            moves = (
                Move(seat, (first, second), (kinds[first], kinds[second]), passed, is_ordered)
                for seat, first, second, passed, is_ordered in game.guesses
            )
            identity = game.seed, game.number, game.rules.identity, game.seating
            yield seen_game(identity, game.seating, game.rules.cards, moves)
    except UnrelatedFileError:
        raise UnrelatedFileError(
            f"{name} is no transcript, and has no header with player, game, position and card.",
            "If its columns have other names, give each like "
            + Option("map", "player=participant")
            + ". A file of strategies goes with "
            + Option("load")
            + ".",
        ) from None
