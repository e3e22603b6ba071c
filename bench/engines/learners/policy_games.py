"""The games of seatings that have only policies and compiled strategies, many at a time."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from bench.engines.engine import Games
from bench.engines.job import Job
from bench.engines.learners.policies import PolicySeat, asked_one_by_one, learner_of, minds_waiting
from bench.engines.learners.tables import Tables
from bench.errors import Stopped
from bench.game.chance import generator_seed, seating_key, word
from bench.game.printout import Printout
from bench.game.recording import record
from bench.game.state import State
from bench.game.supervision import Supervisor
from bench.kernel.lanes.layout import empty_results
from bench.kernel.one_game.lessons import IDLE, NOBODY, START, Lesson
from groundwork.rules import Matchup
from reports.guesses import Guesses
from strategies import Policy, Spec

ROWS = 1024


class PolicyGames:
    def __init__(self, job: Job, printout: Printout, stopping: threading.Event) -> None:
        self._minds_waiting: dict[str, bool] = {}
        """By label, for those that have met another Policy."""
        self._job = job
        self._printout = printout
        self._stopping = stopping
        self._supervisor = Supervisor(printout)
        self._seated: dict[Matchup, tuple[Tables, list[PolicySeat]]] = {}
        self._objects: dict[tuple[str, int, int], list[Policy]] = {}
        """By label, seat and rows. A model may be slow to load, and large."""

    @property
    def notices(self) -> list[str]:
        return [asked_one_by_one(label) for label, minds in self._minds_waiting.items() if minds]

    def play(self, matchup: Matchup, specs: Sequence[Spec], games: range, recorded: bool) -> Games:
        """Exactly these games, whichever end first. It may raise Fault or Stopped."""
        rules = matchup.rules
        if matchup not in self._seated:
            self._seated[matchup] = self._sit_down(matchup, specs)
        tables, seats = self._seated[matchup]
        rows = tables.rows
        results = empty_results(rules.players, len(games))
        records = {}
        seed = generator_seed(word(seating_key(self._job.seed, *matchup), games.start))
        with self._supervisor.watching(seed):
            for ended in self._as_they_end(tables, seats, games):
                places = rows["game"][ended] - games.start
                for name, values in results.arrays.items():
                    values[..., places] = rows[name][ended].T
                for index in ended.tolist() if recorded else ():
                    game = tables.identity(index).game
                    start = State(self._job.seed, rules, specs, game)
                    records[game] = record(start, tables.episode(index).state.guesses)
        guesses = Guesses.joined([records[game] for game in games]) if recorded else None
        return Games(results, guesses)

    def _sit_down(self, matchup: Matchup, specs: Sequence[Spec]) -> tuple[Tables, list[PolicySeat]]:
        lesson = Lesson(matchup.rules, tuple(map(learner_of, specs)))
        timeout = self._job.move_timeout
        taking_turns = [specs[seat] for seat in lesson.roles] if len(lesson.roles) > 1 else []
        for spec in taking_turns:
            if spec.label not in self._minds_waiting:
                with self._supervisor.watching(0):
                    minds = minds_waiting(spec, matchup.rules, self._supervisor, timeout)
                self._minds_waiting[spec.label] = minds
        count = 1 if any(self._minds_waiting[spec.label] for spec in taking_turns) else ROWS
        tables = Tables(lesson, specs, count, self._printout)
        tables.seed(slice(None), self._job.seed)
        seats = []
        for seat in lesson.roles:
            key = specs[seat].label, seat, count
            with self._supervisor.watching(0):
                made = self._objects.get(key)
                seats.append(PolicySeat(tables, seat, count, self._supervisor, timeout, made))
            self._objects[key] = seats[-1].objects
        return tables, seats

    def _as_they_end(
        self, tables: Tables, seats: list[PolicySeat], games: range
    ) -> Iterator[NDArray[np.intp]]:
        """Play, and yield the rows whose games have just ended."""
        rows = tables.rows
        movers = rows["mover"]
        movers[:] = NOBODY
        rows["broken"] = False
        is_playing = np.zeros(len(rows), np.bool_)
        while games or is_playing.any():
            if self._stopping.is_set():
                raise Stopped
            tables.actions[:] = IDLE
            for seat in seats:
                seat.choose(self._supervisor)
            free = np.flatnonzero(~is_playing)[: len(games)]
            rows["next_game"][free] = np.arange(games.start, games.start + len(free))
            games = games[len(free) :]
            tables.actions[free] = START
            is_playing[free] = True
            tables.step()
            ended = np.flatnonzero(is_playing & (movers == NOBODY))
            is_playing[ended] = False
            if (overlong := ended[rows["cut_short"][ended]]).size:
                raise tables.episode(int(overlong[0])).game.overlong()
            yield ended
