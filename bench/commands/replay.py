"""`replay`: the transcript of any one game, played by the reference engine."""

import dataclasses
from collections.abc import Iterable, Iterator

from bench.errors import FaultError
from bench.game.faults import Fault
from bench.game.limits import MAX_GAMES, whole_number
from bench.game.narration import heading, narrate
from bench.game.printout import LINES_OF_A_REPLAY, Printout
from bench.game.rules import Rules
from bench.running.job import Job, seated_specs
from reports.labels import Seating
from strategies import Catalog
from strategies.catalog import Source, SpecLike


def transcript(job: Job, seating: Seating, number: int) -> Iterator[str]:
    game = job.game(seating, number)
    yield heading(job.rules, seating, job.seed, number)
    with game.supervised(job.printout):
        yield from narrate(game.state, game.play(), job.rules.columns)


def replay(
    p1: SpecLike,
    p2: SpecLike | None = None,
    *others: SpecLike,
    seed: int,
    game: int = 0,
    pairs: int = 26,
    match: str = "colour",
    extra_turn: bool = True,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
) -> str:
    """The transcript of the game with this identity. A lone spec takes every seat.

    Raises:
        FaultError: A strategy broke the rules. Its `result` is the transcript up to there.
    """
    game = whole_number("--game", game, 0, MAX_GAMES)
    catalog = Catalog(load)
    rules = Rules(pairs, match, extra_turn, players, columns)
    named = [spec for spec in (p1, p2, *others) if spec is not None]
    specs = seated_specs(catalog, named, rules.players)
    job = Job.of(catalog, specs, seed, rules)
    job = dataclasses.replace(job, printout=Printout(LINES_OF_A_REPLAY))
    paragraphs = []
    try:
        for paragraph in transcript(job, tuple(spec.label for spec in specs), game):
            paragraphs.append(paragraph)
    except Fault as fault:
        raise FaultError(f"Fault: {fault.in_full}", "".join(paragraphs)) from None
    return "".join(paragraphs)
