"""Games for candidates, and races that spend them on those that are still in contention."""

import math
from collections import Counter
from collections.abc import Iterable

from bench.engines.job import FaultyGame
from bench.errors import FaultError, Stopped
from bench.game.limits import MAX_GAMES
from bench.running.session import Session
from bench.search.objectives import Objective
from bench.search.space import Point, Space
from groundwork.labels import Seating
from groundwork.notices import Progress
from reports.stats.commands.searches import Candidate
from reports.stats.inference import Estimate
from reports.stats.tally import Tallies

SEARCH_GAMES = MAX_GAMES // 2
"""The search's games are numbered from here, so that those of `bench run` are new to it."""
_TalliesByPoint = dict[Point, Tallies[Seating]]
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
        self._tallies: _TalliesByPoint = {}
        self._asked = Counter[Point]()
        self._hanging: set[str] = set()
        session.show_progress(progress, budget)
        session.runner.on_fault = self._note_hang

    def _note_hang(self, fault: FaultyGame) -> None:
        """Leave out a candidate that hangs, and give up after many: each costs seconds."""
        new = set(fault.culprits) - self._hanging - set(self._opponents)
        if not (fault.overdue and new):
            return
        self._hanging |= new
        self._session.notify(f"Left out, as it hangs: {fault.reason}")
        tried = len(self._hanging | {self.label(point) for point in self._tallies})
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
        return self._labels[point]

    def is_sound(self, point: Point) -> bool:
        return self.label(point) not in self.faulty

    def merit(self, point: Point) -> Estimate:
        """How good it has been so far. It is lowest after a fault, and without games."""
        estimate = self._estimate(point, self._tallies)
        return self._objective.merit(estimate) if estimate else _NO_MERIT

    def _seatings_of(self, point: Point) -> list[Seating]:
        return self._objective.seatings_of(self.label(point))

    def _estimate(self, point: Point, tallies: _TalliesByPoint) -> Estimate | None:
        own = tallies.get(point, Tallies())
        if not self.is_sound(point) or not own.keys() >= set(self._seatings_of(point)):
            return None
        return self._objective.estimate(self.label(point), own)

    def _play(self, games: dict[Point, range], tallies: _TalliesByPoint) -> None:
        """Play each candidate's games in each of its seatings, and add them to `tallies`."""
        candidates_in: dict[Seating, list[Point]] = {}  # several, if they are opponents too
        for point in games:
            for seating in dict.fromkeys(self._seatings_of(point)):
                candidates_in.setdefault(seating, []).append(point)
        self.spent += self.seatings * sum(map(len, games.values()))
        matchup_of = self._session.job.matchup
        wanted = {
            matchup_of(seating): [games[points[0]]] for seating, points in candidates_in.items()
        }
        for played in self._session.play(wanted):
            assert played.tally
            seating = played.batch.matchup.seating
            for point in candidates_in[seating]:
                tallies.setdefault(point, Tallies()).add(seating, played.tally)
        runner = self._session.runner
        runner.tallies.clear()
        for fault in runner.faults:
            candidates = [label for label in fault.culprits if label not in self._opponents]
            if not candidates:
                message = f"Fault in the opponent, so nothing was tuned: {fault.message}"
                raise FaultError(message) from fault.raised.exception()
            self.faulty |= dict.fromkeys(candidates, fault.message)
        if runner.stopped:
            raise Stopped

    def play(self, points: Iterable[Point], games: float) -> None:
        """Share the games equally. Each candidate has at least one in each seating."""
        points = [point for point in dict.fromkeys(points) if self.is_sound(point)]
        each = max(1, int(games / self.seatings / max(len(points), 1)))
        ranges = {}
        for point in points:
            start = SEARCH_GAMES + self._asked[point]
            ranges[point] = range(start, start + each)
            self._asked[point] += each
        self._play(ranges, self._tallies)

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
        merits = {point: self.merit(point) for point in self._tallies}
        played = [point for point, merit in merits.items() if merit is not _NO_MERIT]
        return sorted(played, key=lambda point: -merits[point].low)

    def fresh_estimate(self, point: Point, games: int) -> Estimate | None:
        """Its result in the first `games` of each seating, which the search never plays."""
        tallies: _TalliesByPoint = {}
        self._play({point: range(games)}, tallies)
        return self._estimate(point, tallies)

    def candidates(self) -> list[Candidate]:
        candidates = []
        for point in self._asked:
            if estimate := self._estimate(point, self._tallies):
                label = self.label(point)
                tallies = self._tallies[point]
                games = sum(tally.games for tally in tallies.values())
                variance = self._objective.variance(label, tallies)
                params = self._space.params(point)
                candidates.append(Candidate(label, params, games, estimate.value, variance))
        return candidates
