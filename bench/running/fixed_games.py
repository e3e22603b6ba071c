"""Record how a strategy plays: its code cannot show what it reads or starts while it plays."""

import contextlib
import zlib
from collections.abc import Mapping
from typing import Any

from bench.engines.job import Job
from bench.game.faults import Fault
from bench.game.printout import Printout
from groundwork.labels import RunsAs, Seating
from reports.players import PLAY
from strategies import Spec
from strategies.builtin.simple import MEMORY
from strategies.fingerprint import READS_ENVIRONMENT

_FEWEST_GAMES = 16
_MOST_GAMES = 256
_GAMES_OF_AN_AGENT = 8
_PLANNED_GAMES_FOR_EACH = 1000
_OPPONENTS = Spec(MEMORY, {"capacity": 2}), Spec(MEMORY)
_FAULT = "--"


def recorded_players(
    job: Job, runs_as: Mapping[str, str], planned: int = _FEWEST_GAMES
) -> dict[str, Any]:
    """`job.loaded()`, with the play of each strategy that its code does not settle.

    The number of fixed games grows with the `planned` ones, of which they take little time.
    """
    records = job.loaded()
    for name, record in records.items():
        if runs_as[name] == RunsAs.COMPILED and READS_ENVIRONMENT not in record:
            continue
        specs = [spec for spec in job.specs.values() if spec.strategy.name == name]
        games = min(max(planned // _PLANNED_GAMES_FOR_EACH, _FEWEST_GAMES), _MOST_GAMES)
        if runs_as[name] == RunsAs.AGENT:
            games = min(max(planned, 2), _GAMES_OF_AN_AGENT)
        record[PLAY] = _play_of(job, specs, games)
    return records


def _play_of(job: Job, specs: list[Spec], games: int) -> dict[str, str]:
    """The defaults play too, so that runs with no setting in common can be compared."""
    shares = {spec.label: (spec, max(2, games // len(specs))) for spec in specs}
    plain = Spec(specs[0].strategy)
    shares[plain.label] = plain, games
    play = {}
    for label, (spec, share) in shares.items():
        order = (specs[0].label,) * job.rules.players, dict(spec.settings), share
        try:
            if job.isolation.is_available(job):
                play[label] = job.isolation.call(job, _digits, *order)
            else:
                play[label] = _digits(job, *order)
        except Fault:  # its worker was lost, which takes seconds
            return play | {label: _FAULT}
    return play


def _digits(job: Job, seating: Seating, settings: dict[str, float], games: int) -> str:
    """An agent plays these games in a process of its own, so it learns nothing for the run."""
    spec = Spec(job.specs[seating[0]].strategy, settings)
    specs = {one.label: one for one in (spec, *_OPPONENTS)}
    digits = ""
    own_job = Job(specs, 0, job.rules, {}, Printout(lines=0), job.move_timeout)
    with contextlib.closing(own_job):
        for game in range(games):
            opponents = [_OPPONENTS[game % 2].label] * (job.rules.players - 1)
            seats = (*opponents, spec.label) if game % 2 else (spec.label, *opponents)
            try:
                result = own_job.result(seats, game)
            except Fault:
                return digits + _FAULT
            digits += f"{zlib.crc32(repr(tuple(result)).encode()) % 256:02x}"
    return digits
