"""Games of a coached player against one opponent, for a learned reply or for advice."""

import itertools
from collections.abc import Callable, Mapping
from typing import NamedTuple

from bench.engines.job import FaultyGame
from bench.errors import Stopped
from bench.game.coaching import Coaching, coached
from bench.running.batches import Keep
from bench.running.plan import Wanted
from bench.running.session import Session
from bench.solver.decisions import Decisions
from groundwork.labels import PAIRED
from reports.rows import Integers
from reports.stats.differences import points_of
from reports.stats.inference import Estimate, Outcomes, mean_score
from strategies import Spec


class BrokenOff(Exception):
    """One of the two broke the rules."""

    def __init__(self, fault: FaultyGame) -> None:
        self.fault = fault


class CoachedResult(NamedTuple):
    """What some games came to."""

    outcomes: Mapping[int, Outcomes]
    """The coached player's, by its seat."""
    points: list[Integers]
    """If it is paired: those of its games, seat after seat."""

    @property
    def games(self) -> int:
        return sum(outcomes.games for outcomes in self.outcomes.values())

    @property
    def score(self) -> Estimate:
        return mean_score(list(self.outcomes.values()))


class CoachedGames(NamedTuple):
    session: Session
    player: Spec
    opponent: str
    seats: tuple[int, ...] = (0, 1)
    """Those that the player takes in turn."""

    def play(
        self, coaching: Coaching, games: int, watch: Callable[[Decisions], None] | None = None
    ) -> CoachedResult:
        """Play `games` in each seat: new ones for a new label, unless that is paired.

        `watch` gets the player's decisions, batch by batch.

        Raises:
            BrokenOff: For a fault.
            Stopped: For Ctrl-C.
        """
        runner = self.session.runner
        self.session.engine.add(coached(self.player, coaching))
        orders = (coaching.label, self.opponent), (self.opponent, coaching.label)
        matchups = {seat: self.session.job.matchup(orders[seat]) for seat in self.seats}
        wanted: Wanted = {matchup: [range(games)] for matchup in matchups.values()}
        keep = Keep.DECISIONS if watch else Keep.TALLY
        if coaching.label.endswith(PAIRED):
            keep |= Keep.ROWS
        points: dict[int, list[Integers]] = {seat: [] for seat in self.seats}
        for played in self.session.play(wanted, keep=keep, saving=False):
            if played.block:
                seat = played.block.seating.index(coaching.label)
                points[seat].append(points_of(played.block.results, seat))
            if watch and played.decisions:
                watch(played.decisions)
        tallies = {seat: runner.tallies.pop(matchup, None) for seat, matchup in matchups.items()}
        for fault in runner.faults:
            if coaching.label in fault.seating:
                raise BrokenOff(fault)
        if runner.stopped:
            raise Stopped
        outcomes = {}
        for seat, tally in tallies.items():
            assert tally
            outcomes[seat] = tally.outcomes.flipped() if seat else tally.outcomes
        return CoachedResult(outcomes, list(itertools.chain(*points.values())))
