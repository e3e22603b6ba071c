"""Games for candidates, and races that spend them on those that are still in contention."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from bench.errors import FaultError, Stopped
from bench.game.limits import MAX_GAMES
from bench.running import plan
from bench.running.job import FaultyGame
from bench.running.session import Session
from bench.search.space import Point, Space
from reports.labels import Seating
from reports.notices import Progress
from reports.stats.inference import Estimate, Outcomes, mean_score
from reports.stats.searches import Candidate

SEARCH_GAMES = MAX_GAMES // 2
"""The search's games are numbered from here, so that those of `bench run` are new to it."""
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
        self._budget = budget
        self._progress = progress
        self.seatings = 2 * len(opponents)
        self.spent = self._shown = 0
        """Games asked for. Unlike those played, they do not depend on when a fault is seen."""
        self.faulty: dict[str, str] = {}
        self._labels: dict[Point, str] = {}
        self._outcomes: dict[Point, dict[Seating, Outcomes]] = {}
        self._asked = Counter[Point]()
        self._hanging: set[str] = set()
        session.runner.on_fault = self._note_hang

    def _note_hang(self, fault: FaultyGame) -> None:
        """Each costs seconds, where another candidate costs next to nothing."""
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
        """Below every real score for a candidate with a fault, or with no games yet."""
        return self._estimate(point, self._outcomes.get(point, {})) or Estimate(-1, -1, -1)

    def _estimate(self, point: Point, outcomes: dict[Seating, Outcomes]) -> Estimate | None:
        label = self.label(point)
        seatings = [
            seats for other in self._opponents for seats in ((label, other), (other, label))
        ]
        if label in self.faulty or not all(seats in outcomes for seats in seatings):
            return None
        return mean_score(
            [
                outcomes[seats].flipped() if index % 2 else outcomes[seats]
                for index, seats in enumerate(seatings)
            ]
        )

    def _play(
        self, games: dict[Point, range], outcomes: dict[Point, dict[Seating, Outcomes]]
    ) -> None:
        runner = self._session.runner
        owners: dict[Seating, list[Point]] = {
            seats: [point for point in games if self.label(point) in seats]
            if self.label(owner) in self._opponents
            else [owner]
            for owner in games
            for other in self._opponents
            for seats in ((self.label(owner), other), (other, self.label(owner)))
        }
        self.spent += self.seatings * sum(map(len, games.values()))
        wanted = {seats: [games[points[0]]] for seats, points in owners.items()}
        for played in runner.play(
            plan.plan_batches(wanted, self._session.player.batch_size, runner.is_wanted), False
        ):
            assert played.tally
            seats = played.batch.seating
            for point in owners[seats]:
                before = outcomes.setdefault(point, {}).get(seats, (0, 0, 0))
                outcomes[point][seats] = Outcomes(*map(int.__add__, played.tally.outcomes, before))
            self._shown += len(played.batch.games)
            self._progress(min(self._shown, self._budget), self._budget)
        runner.tallies.clear()
        for fault in runner.faults:
            if set(fault.culprits) <= set(self._opponents):
                raise FaultError(f"Fault in the opponent, so nothing was tuned: {fault.message}")
            self.faulty |= {
                each: fault.message for each in fault.culprits if each not in self._opponents
            }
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
        """By the low end of the interval, so that a lucky handful of games does not lead."""
        played = [point for point in self._outcomes if self.score(point).value >= 0]
        return sorted(played, key=lambda point: -self.score(point).low)

    def fresh_score(self, point: Point, games: int) -> Estimate | None:
        """From the first `games` of each seating, which the search never plays."""
        outcomes: dict[Point, dict[Seating, Outcomes]] = {}
        self._play({point: range(games)}, outcomes)
        return self._estimate(point, outcomes.get(point, {}))

    def candidates(self) -> list[Candidate]:
        return [
            Candidate(
                self.label(point),
                self._space.params(point),
                sum(each.games for each in self._outcomes[point].values()),
                self.score(point).value,
            )
            for point in self._asked
            if self.score(point).value >= 0
        ]
