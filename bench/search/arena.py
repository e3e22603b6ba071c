"""Games for candidates, and races that spend them on those that are still in contention."""

import math
from collections.abc import Iterable

from bench.engines.job import FaultyGame
from bench.errors import FaultError, Stopped
from bench.game.limits import MAX_GAMES
from bench.game.pairing import paired
from bench.running.session import Session
from bench.search.objectives import Objective
from bench.search.space import Point, Space
from groundwork.labels import PAIRED, Seating
from groundwork.notices import Progress
from reports.stats.commands.searches import Candidate
from reports.stats.inference import Estimate
from reports.stats.tally import Tallies

SEARCH_GAMES = MAX_GAMES // 2
"""The search's games are numbered from here, so that those of `bench run` are new to it."""
_TalliesByLabel = dict[str, Tallies[Seating]]
_NO_MERIT = Estimate(-math.inf, -math.inf, -math.inf)
_MANY_HANGS = 4
_SHARE_OF_HANGS = 0.1


class Arena:
    def __init__(
        self,
        session: Session,
        space: Space,
        objective: Objective,
        budget: int,
        progress: Progress,
    ) -> None:
        self._session = session
        self._space = space
        self._objective = objective
        self._opponents = objective.opponents
        self.seatings = objective.seatings
        self.spent = 0
        """Games asked for. Unlike those played, they do not depend on when a fault is seen."""
        self.faulty: dict[str, str] = {}
        self._labels: dict[Point, str] = {}
        self._tallies: _TalliesByLabel = {}
        self.rounds: list[list[Candidate]] = []
        """Those who met the same deals, with their results in those alone."""
        self._next_game = SEARCH_GAMES
        self._asked: dict[Point, None] = {}
        """In order."""
        self._hanging: set[str] = set()
        session.show_progress(progress, budget)
        session.runner.on_fault = self._note_hang

    def _note_hang(self, fault: FaultyGame) -> None:
        """Leave out a candidate that hangs, and give up after many: each costs seconds."""
        new = set(self._candidates_in(fault)) - self._hanging
        if not (fault.overdue and new):
            return
        self._hanging |= new
        self._session.notify(f"Left out, as it hangs: {fault.reason}")
        tried = len(self._hanging | {label.removesuffix(PAIRED) for label in self._tallies})
        if len(self._hanging) >= max(_MANY_HANGS, _SHARE_OF_HANGS * tried):
            raise FaultError(
                f"The search gave up, as {len(self._hanging)} of the first {tried:,} candidates "
                f"hung. Mend the strategy, or narrow the ranges. The last: {fault.message}"
            )

    def label(self, point: Point) -> str:
        if point not in self._labels:
            spec = self._space.spec(point)
            self._labels[point] = spec.label
            if spec.label not in self._session.engine.specs:
                self._session.engine.add(spec)
            self._session.engine.add(paired(spec))
        return self._labels[point]

    def _candidates_in(self, fault: FaultyGame) -> list[str]:
        """Those that are to blame for it."""
        labels = (label.removesuffix(PAIRED) for label in fault.culprits)
        return [label for label in labels if label not in self._opponents]

    def is_sound(self, point: Point) -> bool:
        return self.label(point) not in self.faulty

    def merit(self, point: Point) -> Estimate:
        """How good it has been so far. It is lowest after a fault, and without games."""
        label = self.label(point) + PAIRED
        estimate = self._estimate(label, self._tallies.get(label, Tallies()))
        return self._objective.merit(estimate) if estimate else _NO_MERIT

    def _estimate(self, label: str, tallies: Tallies[Seating]) -> Estimate | None:
        is_sound = label.removesuffix(PAIRED) not in self.faulty
        has_played = tallies.keys() >= set(self._objective.seatings_of(label))
        return self._objective.estimate(label, tallies) if is_sound and has_played else None

    def _play(self, labels: list[str], games: range, tallies: _TalliesByLabel) -> None:
        """Play those games in each seating of each label, and add them to `tallies`."""
        matchup_of = self._session.job.matchup
        owners = {
            matchup_of(seating): label
            for label in labels
            for seating in self._objective.seatings_of(label)
        }
        self.spent += self.seatings * len(labels) * len(games)
        for played in self._session.play({matchup: [games] for matchup in owners}):
            assert played.tally
            matchup = played.batch.matchup
            tallies.setdefault(owners[matchup], Tallies()).add(matchup.seating, played.tally)
        runner = self._session.runner
        runner.tallies.clear()
        for fault in runner.faults:
            if not (candidates := self._candidates_in(fault)):
                message = f"Fault in the opponent, so nothing was tuned: {fault.message}"
                raise FaultError(message) from fault.raised.exception()
            self.faulty |= dict.fromkeys(candidates, fault.message)
        if runner.stopped:
            raise Stopped

    def play(self, points: Iterable[Point], games: float) -> None:
        """Share the games equally. Each candidate has at least one in each seating.

        All meet the same new deals, so that luck does little to their order.
        """
        points = [point for point in dict.fromkeys(points) if self.is_sound(point)]
        each = max(1, int(games / self.seatings / max(len(points), 1)))
        numbers = range(self._next_game, self._next_game + each)
        self._next_game = numbers.stop
        self._asked |= dict.fromkeys(points)
        of_the_round: _TalliesByLabel = {}
        try:
            self._play([self.label(point) + PAIRED for point in points], numbers, of_the_round)
        finally:
            for label, tallies in of_the_round.items():
                for seating, tally in tallies.items():
                    self._tallies.setdefault(label, Tallies()).add(seating, tally)
        if candidates := self._as_candidates(points, of_the_round):
            self.rounds.append(candidates)

    def race(self, points: Iterable[Point], games: float, finishers: int) -> list[Point]:
        """Successive halving: after each round the worse half drop out. Returns all, best first."""
        running = list(dict.fromkeys(points))
        dropped = list[Point]()
        rounds = 1 + max(0, math.ceil(math.log2(len(running) / finishers)))
        for _ in range(rounds):
            self.play(running, games / rounds)
            running.sort(key=lambda point: -self.merit(point).value)
            kept = max(finishers, -(-len(running) // 2))
            dropped = running[kept:] + dropped
            running = running[:kept]
        return sorted(running + dropped, key=lambda point: not self.is_sound(point))

    def most_promising(self) -> list[Point]:
        """The candidates by the low ends of their intervals, which discounts a few lucky games."""
        merits = {point: self.merit(point) for point in self._asked}
        played = [point for point, merit in merits.items() if merit is not _NO_MERIT]
        return sorted(played, key=lambda point: -merits[point].low)

    def fresh_estimate(self, point: Point, games: int) -> Estimate | None:
        """Its result in the first `games` of each seating, which the search never plays."""
        tallies: _TalliesByLabel = {}
        label = self.label(point)
        self._play([label], range(games), tallies)
        return self._estimate(label, tallies.get(label, Tallies()))

    def candidates(self) -> list[Candidate]:
        return self._as_candidates(self._asked, self._tallies)

    def _as_candidates(self, points: Iterable[Point], by_label: _TalliesByLabel) -> list[Candidate]:
        candidates = []
        for point in points:
            label = self.label(point)
            tallies = by_label.get(label + PAIRED, Tallies())
            if estimate := self._estimate(label + PAIRED, tallies):
                games = sum(tally.games for tally in tallies.values())
                variance = self._objective.variance(label + PAIRED, tallies)
                params = self._space.params(point)
                candidates.append(Candidate(label, params, games, estimate.value, variance))
        return candidates
