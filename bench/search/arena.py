"""Games for candidates, and races that spend them on those that are still in contention."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from bench.errors import FaultError, Stopped
from bench.game.limits import MAX_GAMES
from bench.running.job import FaultyGame
from bench.running.session import Session
from bench.search.space import Point, Space
from reports.labels import Seating
from reports.notices import Progress
from reports.stats.inference import Estimate, Outcomes, mean_score
from reports.stats.searches import Candidate

SEARCH_GAMES = MAX_GAMES // 2
"""The search's games are numbered from here, so that those of `bench run` are new to it."""
_OutcomesByPoint = dict[Point, dict[Seating, Outcomes]]
_NO_GAMES = Outcomes(0, 0, 0)
_MANY_HANGS = 4
_SHARE_OF_HANGS = 0.1


class Arena:
    def __init__(
        self,
        session: Session,
        space: Space,
        opponents: Sequence[str],
        budget: int,
        progress: Progress,
    ) -> None:
        self._session = session
        self._space = space
        self._opponents = opponents
        self.seatings = 2 * len(opponents)
        self.spent = 0
        """Games asked for. Unlike those played, they do not depend on when a fault is seen."""
        self.faulty: dict[str, str] = {}
        self._labels: dict[Point, str] = {}
        self._outcomes: _OutcomesByPoint = {}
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
        tried = len(self._hanging | {self.label(point) for point in self._outcomes})
        if len(self._hanging) >= max(_MANY_HANGS, _SHARE_OF_HANGS * tried):
            raise FaultError(
                f"The search gave up, as {len(self._hanging)} of the first {tried:,} candidates "
                f"hung. Mend the strategy, or narrow the ranges. The last: {fault.message}"
            )

    def label(self, point: Point) -> str:
        if point not in self._labels:
            spec = self._space.spec(point)
            self._labels[point] = spec.label
            if spec.label not in self._session.job.specs:
                self._session.player.add(spec)
        return self._labels[point]

    def is_sound(self, point: Point) -> bool:
        return self.label(point) not in self.faulty

    def score(self, point: Point) -> Estimate:
        """Its score so far; -1 if it has had a fault, or no games."""
        return self._estimate(point, self._outcomes.get(point, {})) or Estimate(-1, -1, -1)

    def _seatings_of(self, point: Point) -> list[Seating]:
        """Against each opponent: first with the candidate as Player 1, and then as Player 2."""
        label = self.label(point)
        return [
            seating for other in self._opponents for seating in ((label, other), (other, label))
        ]

    def _estimate(self, point: Point, outcomes: dict[Seating, Outcomes]) -> Estimate | None:
        seatings = self._seatings_of(point)
        if not self.is_sound(point) or not all(seating in outcomes for seating in seatings):
            return None
        samples = []
        for as_starter, as_follower in zip(seatings[::2], seatings[1::2], strict=True):
            samples += [outcomes[as_starter], outcomes[as_follower].flipped()]
        return mean_score(samples)

    def _play(self, games: dict[Point, range], outcomes: _OutcomesByPoint) -> None:
        """Play each candidate's games against every opponent, and add them to `outcomes`."""
        candidates_in: dict[Seating, list[Point]] = {}
        for point in games:
            is_an_opponent = self.label(point) in self._opponents
            for seating in self._seatings_of(point):
                seated = (other for other in games if self.label(other) in seating)
                candidates_in[seating] = list(seated) if is_an_opponent else [point]
        self.spent += self.seatings * sum(map(len, games.values()))
        wanted = {seating: [games[points[0]]] for seating, points in candidates_in.items()}
        for played in self._session.play(wanted):
            assert played.tally
            seating = played.batch.seating
            for point in candidates_in[seating]:
                own = outcomes.setdefault(point, {})
                own[seating] = own.get(seating, _NO_GAMES).plus(played.tally.outcomes)
        runner = self._session.runner
        runner.tallies.clear()
        for fault in runner.faults:
            candidates = [label for label in fault.culprits if label not in self._opponents]
            if not candidates:
                raise FaultError(f"Fault in the opponent, so nothing was tuned: {fault.message}")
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
        self._play(ranges, self._outcomes)

    def race(self, points: Iterable[Point], games: float, finishers: int) -> list[Point]:
        """Successive halving: after each round the worse half drop out. Returns all, best first."""
        running = list(dict.fromkeys(points))
        dropped = list[Point]()
        rounds = 1 + max(0, math.ceil(math.log2(len(running) / finishers)))
        for _ in range(rounds):
            self.play(running, games / rounds)
            running.sort(key=lambda point: -self.score(point).value)
            kept = max(finishers, -(-len(running) // 2))
            dropped = running[kept:] + dropped
            running = running[:kept]
        return sorted(running + dropped, key=lambda point: not self.is_sound(point))

    def most_promising(self) -> list[Point]:
        """The candidates by the low ends of their intervals, which discounts a few lucky games."""
        played = [point for point in self._outcomes if self.score(point).value >= 0]
        return sorted(played, key=lambda point: -self.score(point).low)

    def fresh_score(self, point: Point, games: int) -> Estimate | None:
        """Its score in the first `games` of each seating, which the search never plays."""
        outcomes: _OutcomesByPoint = {}
        self._play({point: range(games)}, outcomes)
        return self._estimate(point, outcomes.get(point, {}))

    def candidates(self) -> list[Candidate]:
        return [
            Candidate(
                self.label(point),
                self._space.params(point),
                sum(outcomes.games for outcomes in self._outcomes[point].values()),
                self.score(point).value,
            )
            for point in self._asked
            if self.score(point).value >= 0
        ]
