"""The vector kernel as an engine."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from bench.engines.engine import GAME_COSTS, Answer, BatchSizes, Engine, Games
from bench.game.faults import Fault
from groundwork.command_lines import Flags
from groundwork.labels import RunsAs, Seating, name_in
from groundwork.rules import Matchup, Rules, Tool
from strategies import Spec
from strategies.builtin.simple import MEMORY

if TYPE_CHECKING:
    from bench.engines.learners.policy_games import PolicyGames
    from bench.kernel.engine import Kernel

_MOST_PAIRS = 63
_CALLED_BATCH_SIZES = {RunsAs.PYTHON: BatchSizes(8, 1024), RunsAs.NUMBA: BatchSizes(64, 16384)}
_POLICY_BATCH_SIZES = BatchSizes(1024, 16384)
MOST_TALLIED_GAMES = 2**17
_BATCHES_BEFORE_ONE_AS_LARGE = 8  # so that the threads finish together


class KernelEngine(Engine):
    name = "kernel"
    batch_sizes = BatchSizes(2048, 65536)

    @classmethod
    def cannot_play(cls, rules: Rules) -> str:
        if rules.pairs > _MOST_PAIRS:
            return f"The kernel plays up to {_MOST_PAIRS} pairs"
        unknown = rules.unknown_to(Tool.KERNEL)
        return unknown and f"The kernel does not know {unknown}"

    @classmethod
    def flags(cls) -> Flags:
        return {}

    @functools.cached_property
    def _kernels(self) -> dict[Rules, Kernel]:
        """Compiled at their first use, which a worker that plays only agents never makes."""
        from bench.kernel.engine import Kernel

        specs = [spec for spec in self.specs.values() if not spec.is_agent]
        kernels = {}
        for rules in self.job.tables:
            kernels[rules] = Kernel(specs, self.job.seed, rules, self._notify, self._why_python)
            kernels[rules].should_stop = self.stopping.is_set
            self._why_python |= kernels[rules].why_python
        for kernel in kernels.values():  # a strategy runs the same way on every table
            for name, reason in self._why_python.items():
                kernel.leave_to_python(name, reason)
        return kernels

    def compile(self) -> None:
        _ = self._kernels

    def prepare(self, matchups: Iterable[Matchup]) -> None:
        """numba compiles before the clock starts, and one worker does it for all."""
        by_strategy = {
            spec.strategy: (matchup, spec.label)
            for matchup in (matchups if self._numba_users else ())
            for spec in self.seated(matchup.seating)
            if spec.strategy.is_numba
        }
        for matchup, label in by_strategy.values():
            with contextlib.suppress(Fault):  # it comes again in a game, which can be named
                if not self.in_a_worker(KernelEngine._load_numbas_code, matchup, label, False):
                    self._notify(f"numba is compiling {name_in(label)}, which takes seconds.")
                    self.in_a_worker(KernelEngine._load_numbas_code, matchup, label, True)

    def _load_numbas_code(self, matchup: Matchup, label: str, may_compile: bool) -> bool:
        from bench.kernel.calling.numba_callee import load_callees

        return load_callees(self.specs[label], matchup.rules, may_compile)

    @property
    def _any_kernel(self) -> Kernel:
        return self._kernels[self.job.tables[0]]

    def add(self, spec: Spec) -> None:
        super().add(spec)
        for kernel in () if spec.is_agent else self._kernels.values():
            kernel.add(spec)

    def way_of(self, spec: Spec) -> RunsAs:
        return super().way_of(spec) if spec.is_agent else self._any_kernel.seats[spec.label].runs_as

    def plays_policies_together(self, seating: Seating) -> bool:
        if not self.has_agents(seating):
            return False
        ways = {self._runs_as_at_first[spec.strategy.name] for spec in self.seated(seating)}
        return ways <= {RunsAs.POLICY, RunsAs.COMPILED}

    def blind_to_the_score(self) -> set[str]:
        from bench.kernel.lanes.layout import Upkeep

        seats = [seat for kernel in self._kernels.values() for seat in kernel.seats.values()]
        readers = {seat.spec.strategy.name for seat in seats if seat.upkeep & Upkeep.SCORES}
        return {seat.spec.strategy.name for seat in seats} - readers

    def why_python(self) -> dict[str, str]:
        return dict(self._any_kernel.why_python)

    def leave_to_python(self, name: str, reason: str) -> None:
        super().leave_to_python(name, reason)
        for kernel in self._kernels.values():
            kernel.leave_to_python(name, reason)

    @property
    def uses_threads(self) -> bool:
        all_compiled = not (self._slow_at_first or self._why_python)
        return all_compiled or self.isolation.is_available()

    @property
    def _slow_at_first(self) -> bool:
        return any(way is not RunsAs.COMPILED for way in self._runs_as_at_first.values())

    @functools.cached_property
    def _runs_as_at_first(self) -> dict[str, RunsAs]:
        """Later changes do not count, or the plan would depend on how far ahead it was read."""
        return {name: RunsAs(way) for name, way in self.runs_as().items()}

    def _slowest_way(self, seating: Seating) -> RunsAs:
        ways = (self._runs_as_at_first[spec.strategy.name] for spec in self.seated(seating))
        return max(ways, key=GAME_COSTS.__getitem__)

    def batch_size(self, matchup: Matchup, start: int) -> int:
        if self.plays_policies_together(matchup.seating):
            return _POLICY_BATCH_SIZES.nearest(start)
        if sizes := _CALLED_BATCH_SIZES.get(self._slowest_way(matchup.seating)):
            return sizes.nearest(start // 4)
        return super().batch_size(matchup, start)

    def tallied_size(self, matchup: Matchup, start: int) -> int:
        size = self.batch_size(matchup, start)
        if self._slowest_way(matchup.seating) is not RunsAs.COMPILED:
            return size
        return max(size, min(start // _BATCHES_BEFORE_ONE_AS_LARGE, MOST_TALLIED_GAMES))

    def cost(self, seating: Seating) -> int:
        return GAME_COSTS[self._slowest_way(seating)]

    def _where_it_plays(
        self, task: Callable[..., Answer], matchup: Matchup, *further: object
    ) -> Answer:
        if self.is_compiled(*matchup.seating):
            return task(self, matchup, *further)
        return self.in_a_worker(task, matchup, *further)

    def play(self, matchup: Matchup, games: range, recorded: bool = False) -> Games:
        if not self.plays_policies_together(matchup.seating):
            return super().play(matchup, games, recorded)
        played, notices = self.in_a_worker(KernelEngine._play_policies, matchup, games, recorded)
        for notice in notices:
            self._notify(notice)
        return played

    @functools.cached_property
    def _policy_games(self) -> PolicyGames:
        from bench.engines.learners.policy_games import PolicyGames

        return PolicyGames(self.job, self.printout, self.stopping)

    def _play_policies(
        self, matchup: Matchup, games: range, recorded: bool
    ) -> tuple[Games, list[str]]:
        played = self._policy_games.play(matchup, self.seated(matchup.seating), games, recorded)
        return played, self._policy_games.notices

    def _play(self, matchup: Matchup, games: range, recorded: bool) -> Games:
        return self._where_it_plays(KernelEngine._play_here, matchup, games, recorded)

    def record_to_the_end(self, matchup: Matchup, games: range) -> Games:
        """However many games are broken off."""
        return self._where_it_plays(KernelEngine._play_here, matchup, games, True, True)

    def _play_here(
        self, matchup: Matchup, games: range, recorded: bool, to_the_end: bool = False
    ) -> Games:
        kernel = self._kernels[matchup.rules]
        if recorded:
            return Games(*kernel.record(matchup.seating, games, self.printout, to_the_end))
        return Games(kernel.play(matchup.seating, games, printout=self.printout), None)

    def stop(self) -> None:
        super().stop()
        for kernel in self._kernels.values():
            kernel.stop()

    def explain_bailout(self, matchup: Matchup, game: int) -> tuple[str, str] | None:
        return self._where_it_plays(KernelEngine._explain_bailout_here, matchup, game)

    def _explain_bailout_here(self, matchup: Matchup, game: int) -> tuple[str, str] | None:
        return self._kernels[matchup.rules].explain_bailout(matchup.seating, game)

    def has_loops(self, label: str) -> bool:
        return bool(self._any_kernel.seats[label].choosers.code.facts["loops"])

    def compare_views(self, matchup: Matchup, seat: int, games: range, wanted: int) -> int:
        from bench.kernel.audit import audit

        rules, seating = matchup
        kernel = self._kernels[rules]
        if not kernel.is_compiled(*seating):  # such an opponent must not be called in this process
            kernel.add(Spec(MEMORY))
            seating = tuple(
                label if kernel.is_compiled(label) else MEMORY.name for label in seating
            )
        return audit(kernel, seating, seat, games, wanted) if kernel.is_compiled(*seating) else 0
