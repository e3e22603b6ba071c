"""`replay` of a game that a transcript holds."""

import io
import itertools
from pathlib import Path

from bench.errors import InputError
from bench.game.narration import heading, narrate, result_in_words
from bench.game.table import Card, CardTable
from groundwork.messages import Option
from groundwork.notices import Notify
from reports.guesses import Facts
from reports.readers import csv_rows
from reports.readers.inputs import Input, opened
from reports.readers.logged_game import kind_of
from reports.readers.logs import FinishedGame, read_guesses
from reports.readers.reading import Reading
from reports.watched_game import WatchedGame, WatchedGuess

_NEVER_TURNED = "??"


def read_game(path: Path, place: int, rules: str, notify: Notify) -> tuple[str, WatchedGame]:
    """The game at that place in the file: as our own transcript, and for a spectator.

    `rules` are those of a log that names none.
    """
    source = Input(path)
    with opened(source, csv_rows.is_header) as file:
        if not isinstance(file, io.TextIOBase):
            raise InputError(
                f"{source.name} is not a transcript. To see the game of a row, give its specs, "
                + Option("seed")
                + " and "
                + Option("game")
                + "."
            )
        games = read_guesses(file, source.name, Reading(notify, rules, may_skip=False))
        game = next(itertools.islice(games, place, None), None)
    if game is None:
        raise InputError(
            f"{source.name} has no game {place}. Its games count from 0: give a smaller "
            + Option("game")
            + "."
        )
    return _retold(game, place if game.number is None else game.number)


def _retold(game: FinishedGame, number: int) -> tuple[str, WatchedGame]:
    rules = game.rules
    starter = game.guesses[0].seat
    seating = game.seating[starter:] + game.seating[:starter]
    faces = [game.faces.get(position, _NEVER_TURNED) for position in range(rules.cards)]
    if rules.pairs > 26:
        faces = [face.lower() for face in faces]
    kinds = [kind_of(face.upper(), rules) for face in faces]
    table = CardTable(
        [Card(face, kinds.index(kind)) for face, kind in zip(faces, kinds, strict=True)], rules
    )
    shown: set[int] = set()
    watched = []
    for _, first, second, passed, is_ordered in game.guesses:
        facts = Facts.of(0)._replace(
            knew_first=first in shown,
            knew_second=second in shown,
            match_was_shown=any(table.is_pair(first, other) for other in shown - {first}),
        )
        guess = table.guess(first, second, passed=passed)
        facts = facts._replace(matched=guess.matched, passed=passed)
        watched.append(WatchedGuess(guess.seat, first, second, facts, [], is_ordered))
        shown = (shown | {first, second}) & table.face_down
    paragraphs = narrate(table, table.guesses, rules.columns)
    text = heading(rules, seating, game.seed, number) + "".join(paragraphs)
    return text, WatchedGame(
        seed=game.seed,
        rules=rules,
        seating=seating,
        number=number,
        faces=faces,
        guesses=watched,
        ending=" ".join(result_in_words(table)),
        is_faulty=False,
        face_up=None,
        agents=tuple(range(rules.players)),
    )
