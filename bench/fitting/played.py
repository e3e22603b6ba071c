"""Have strategies play the games to which they are fitted."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from bench.engines.choice import choose_engine
from bench.engines.job import Job
from bench.errors import Interrupted
from bench.running import plan
from bench.running.batches import Keep
from bench.running.runner import refuse_faults
from bench.running.session import Session
from groundwork.notices import Notify, Progress
from reports.flips import Move, SeenGame, seen_game
from reports.guesses import Facts, GuessBlock
from reports.storage.files import Outputs

_PASSED = [Facts.of(code).passed for code in range(2 ** len(Facts._fields))]


def play(
    job: Job, games: int, engine: str, threads: int, notify: Notify, progress: Progress
) -> Iterator[SeenGame]:
    """Each spec takes all the seats."""
    quotas = {job.matchup((label,) * job.rules.players): games for label in job.specs}
    with Session(job, choose_engine(engine, job.rules), Outputs.checked((), ()), notify) as session:
        session.start(threads, quotas)
        session.show_progress(progress, sum(quotas.values()))
        for played in session.play(plan.from_the_start(quotas), keep=Keep.GUESSES):
            assert played.guess_block
            yield from _seen_games(played.guess_block)
        refuse_faults(session.runner.faults)
        if session.runner.stopped:
            raise Interrupted("", None)


def _seen_games(block: GuessBlock) -> Iterator[SeenGame]:
    rules = block.rules
    records = block.guesses.records[["row", "seat", "first", "second", "facts"]].tolist()
    for row, guesses in itertools.groupby(records, lambda record: record[0]):
        kinds: Sequence[int] = (block.guesses.layouts[row] // np.uint8(rules.alike)).tolist()
        moves = (
            Move(seat, (first, second), (kinds[first], kinds[second]), _PASSED[facts])
            for _, seat, first, second, facts in guesses
        )
        identity = block.seed, block.games[row], rules.identity, block.seating
        yield seen_game(identity, block.seating, rules.cards, moves)
