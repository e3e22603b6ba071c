"""The GPU as an engine. Whatever it cannot play goes to the CPU's kernel, which it extends."""

import functools
from collections.abc import Iterable, Mapping

from bench.engines.engine import BatchSizes, BatchTooLarge, Games, Tallied
from bench.engines.gpu.checked import SAMPLE, CheckedBatch
from bench.engines.gpu.device import Device, GpuError
from bench.engines.gpu.launcher import Launcher, Table, TooManyBroken
from bench.engines.job import Job
from bench.engines.kernel import MOST_TALLIED_GAMES, KernelEngine
from bench.errors import InputError, Stopped
from bench.game.limits import MAX_THREADS
from bench.kernel.gpu.launches import MOST_GAMES
from bench.kernel.one_game.players import Player, StrategyCode
from bench.kernel.seats import Seat
from groundwork.labels import RunsAs, versus
from groundwork.messages import Option
from groundwork.notices import Notify, no_notices
from groundwork.rules import Matchup, Rules, Tool
from groundwork.wording import listed
from reports.rows import Results
from strategies import Strategy

UNTRIED = (
    "This engine has never run on a real GPU: its code has been tested only on CPUs. A sample of "
    "its games is checked as it plays, and a difference stops the run."
)
_TALLIED_SIZES = BatchSizes(KernelEngine.batch_sizes.fewest, MOST_GAMES)


class GpuEngine(KernelEngine):
    name = "gpu"

    def __init__(
        self,
        job: Job,
        notify: Notify = no_notices,
        why_python: Mapping[str, str] | None = None,
        most_workers: int = MAX_THREADS,
    ) -> None:
        super().__init__(job, notify, why_python, most_workers)
        self._codes: dict[tuple[Rules, Strategy], StrategyCode] = {}
        self._tried: set[object] = set()
        self._given_up: set[Matchup] = set()
        self._has_failed = False
        self._has_played = False
        self._device: Device | None = None
        """A worker's copy of the engine has none."""

    @classmethod
    def check_is_available(cls) -> None:
        try:
            Device()
        except GpuError as error:
            raise InputError(
                Option("engine", "gpu")
                + f" cannot be used: {error}. The default engine plays the same games."
            ) from None

    def prepare(self, matchups: Iterable[Matchup]) -> None:
        self._notify(UNTRIED)
        try:
            self._device = Device()
            self._launcher = Launcher(self._device, self.job.seed, self._notify, self.stopping)
            for matchup in matchups:
                if table := self._table(matchup):
                    self._launcher.load(table)
        except GpuError as error:
            self._fail(error)

    def close(self) -> None:
        try:
            super().close()
        finally:
            if self._device:
                self._device.close()

    def played_on(self) -> tuple[str, str | None]:
        if self._device and self._has_played:
            return self.name, self._device.name
        return KernelEngine.name, None

    # What plays where.

    def _table(self, matchup: Matchup) -> Table | None:
        """None if the CPU is to play it."""
        rules, seating = matchup
        if not self._device or self._has_failed or matchup in self._given_up:
            return None
        if unknown := rules.unknown_to(Tool.ONE_GAME_KERNEL):
            self._notify(f"The GPU does not know {unknown}, so the CPU plays.")
            return None
        seats = [self._kernels[rules].seats.get(label) for label in seating]  # an agent has none
        players = [self._player(rules, *seated) for seated in zip(seating, seats, strict=True)]
        if None in players:
            return None
        return Table(rules, list(filter(None, seats)), tuple(filter(None, players)))

    def _player(self, rules: Rules, label: str, seat: Seat | None) -> Player | None:
        reason = "it is not compiled"
        if seat and seat.runs_as is RunsAs.COMPILED:
            code = self._code_of(rules, seat)
            if not code.c_functions:
                return Player.of(seat, code)
            reason = f"{listed(sorted(code.c_functions))} of real numbers may differ on a GPU"
        self._notify(f"The games of {self.specs[label].strategy.name} stay on the CPU: {reason}.")
        return None

    def _code_of(self, rules: Rules, seat: Seat) -> StrategyCode:
        key = rules, seat.spec.strategy
        if key not in self._codes:
            self._codes[key] = StrategyCode.of(seat, rules, self._notify)
        return self._codes[key]

    def _fail(self, error: GpuError) -> None:
        if not self._has_failed:
            self._has_failed = True
            self._notify(f"The CPU plays the rest of the games, and none is lost: {error}.")

    def _give_up(self, matchup: Matchup, broken_game: int) -> None:
        self._given_up.add(matchup)
        names = tuple(sorted({spec.strategy.name for spec in self.seated(matchup.seating)}))
        reason = "their lists or loops need more room or time than a GPU gives"
        if self._on_the_cpu(matchup, range(broken_game, broken_game + 1)).guesses[0] < 0:
            reason = "compiled code cannot finish many of them"
        self._notify(f"Games of {versus(names)} go to the CPU: {reason}.")

    # Play.

    def tallied_size(self, matchup: Matchup, start: int) -> int:
        if self._table(matchup):
            return _TALLIED_SIZES.nearest(start)
        return super().tallied_size(matchup, start)

    def tally(self, matchup: Matchup, games: range) -> Tallied | None:
        if len(games) > SAMPLE and (batch := self._on_the_gpu(matchup, games, kept=SAMPLE)):
            return batch.tallied()
        if len(games) > MOST_TALLIED_GAMES:
            raise BatchTooLarge
        return None

    def _play(self, matchup: Matchup, games: range, recorded: bool) -> Games:
        if not recorded and (batch := self._on_the_gpu(matchup, games, kept=len(games))):
            return Games(batch.results(), None)
        return super()._play(matchup, games, recorded)

    def _on_the_gpu(self, matchup: Matchup, games: range, kept: int) -> CheckedBatch | None:
        """None if the CPU is to play them, as it will all later ones of the matchup."""
        if not (table := self._table(matchup)):
            return None
        try:
            if (table.rules, table.players) not in self._tried:
                self._try_out(table, games.start)
            batch = self._launch(table, games, kept)
        except GpuError as error:
            self._fail(error)
            return None
        except TooManyBroken as cause:
            self._give_up(matchup, games.start + cause.row)
            return None
        self._has_played = True
        return batch

    def _try_out(self, table: Table, first_game: int) -> None:
        """Check new code's totals too. Two blocks play, so that each thread has several games."""
        games = range(first_game, first_game + SAMPLE)
        self._launch(table, games, kept=SAMPLE, blocks=2).check_tally()
        self._tried.add((table.rules, table.players))

    def _launch(
        self, table: Table, games: range, kept: int, blocks: int | None = None
    ) -> CheckedBatch:
        launched = self._launcher.play(table, games, kept, blocks)
        on_the_cpu = functools.partial(self._on_the_cpu, table.matchup)
        return CheckedBatch(self.job.seed, table.matchup, games, launched, on_the_cpu)

    def _on_the_cpu(self, matchup: Matchup, games: range) -> Results:
        results = super()._play(matchup, games, recorded=False).results
        if self.stopping.is_set():  # they may mean nothing
            raise Stopped
        return results
