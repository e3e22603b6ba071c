"""Play two paired specs through the same games, and take their differences game by game."""

from collections.abc import Iterator, Sequence

import numpy as np

from bench.running.batches import Keep
from bench.running.lineups import in_each_seat
from bench.running.plan import Batch, BatchSize, from_the_start
from bench.running.session import Session
from groundwork.rules import Matchup
from reports.stats.differences import Differences, points_of
from reports.stats.tally import Histogram


def matchups_against(
    session: Session, label: str, opponents: Sequence[str | None]
) -> list[Matchup]:
    """By opponent, and then by seat."""
    job = session.job
    seatings = (in_each_seat(label, opponent, job.rules.players) for opponent in opponents)
    return [job.matchup(seating) for of_one in seatings for seating in of_one]


def looks(
    session: Session,
    labels: tuple[str, str],
    opponents: Sequence[str | None],
    games: int,
    batch_size: BatchSize,
) -> Iterator[dict[str | None, Differences]]:
    """By opponent, the differences so far, whenever every seating has had as many games."""
    rules = session.job.rules
    of_a, of_b = (matchups_against(session, label, opponents) for label in labels)
    wanted = from_the_start(dict.fromkeys([*of_a, *of_b], games))
    so_far: dict[str | None, Histogram] = {}
    results = {}
    for played in session.play(wanted, keep=Keep.ROWS, batch_size=batch_size, together=len(wanted)):
        if session.runner.faults:
            return
        assert played.block
        results[played.batch] = played.block.results
        if len(results) < len(wanted):
            continue
        numbers = played.batch.games
        for index, matchups in enumerate(zip(of_a, of_b, strict=True)):
            place, seat = divmod(index, rules.players)
            a, b = (points_of(results.pop(Batch(one, numbers)), seat) for one in matchups)
            new = Histogram.of(np.subtract(a, b, dtype=np.int32))
            opponent = opponents[place]
            so_far[opponent] = so_far[opponent] + new if opponent in so_far else new
        yield {opponent: Differences(points, rules) for opponent, points in so_far.items()}
