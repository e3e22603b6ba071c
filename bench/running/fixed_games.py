"""Record how a strategy plays: its code cannot show what it reads or starts while it plays."""

import zlib

from bench.engines.engine import Engine, ReferenceEngine
from bench.engines.job import Job
from bench.game.faults import Fault
from groundwork.labels import AGENTS, RunsAs
from groundwork.rules import Matchup
from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, STALEMATE
from reports.players import PLAY, PlayerRecord, with_its_table
from strategies import Spec
from strategies.builtin.simple import MEMORY
from strategies.fingerprints.digests import READS_ENVIRONMENT

_FEWEST_GAMES = 16
_MOST_GAMES = 256
_GAMES_OF_AN_AGENT = 8
_PLANNED_GAMES_FOR_EACH = 1000
_OPPONENTS = Spec(MEMORY, {"capacity": 2}), Spec(MEMORY)
_FAULT = "--"
_IN_THE_DIGITS = MATCHES, LONGEST_STREAK, GUESSES, STALEMATE
"""Files store the digits, so these must never change."""


def recorded_players(engine: Engine, planned: int = _FEWEST_GAMES) -> dict[str, PlayerRecord]:
    """`job.loaded()`, with the play of each strategy that its code does not settle.

    The number of fixed games grows with the `planned` ones, of which they take little time.
    """
    job = engine.job
    runs_as = engine.runs_as()
    records = job.loaded()
    for name, record in records.items():
        if runs_as[name] == RunsAs.COMPILED and READS_ENVIRONMENT not in record:
            continue
        specs = [spec for spec in job.specs.values() if spec.strategy.name == name]
        games = min(max(planned // _PLANNED_GAMES_FOR_EACH, _FEWEST_GAMES), _MOST_GAMES)
        if runs_as[name] in AGENTS:
            games = min(max(planned, 2), _GAMES_OF_AN_AGENT)
        records[name] = {**record, PLAY: _play_of(engine, specs, games)}
        if len(job.tables) > 1:
            records[name] = with_its_table(records[name], max(job.tables).pairs)
    return records


def _play_of(engine: Engine, specs: list[Spec], games: int) -> dict[str, str]:
    """The defaults play too, so that runs with no setting in common can be compared."""
    shares = {spec.label: (spec, max(2, games // len(specs))) for spec in specs}
    plain = Spec(specs[0].strategy)
    shares[plain.label] = plain, games
    rules = max(engine.job.tables)
    play = {}
    for label, (spec, share) in shares.items():
        matchup = Matchup(rules, (specs[0].label,) * rules.players)
        try:
            play[label] = engine.in_a_worker(_digits, matchup, dict(spec.settings), share)
        except Fault:  # its worker was lost, which takes seconds
            return play | {label: _FAULT}
    return play


def _digits(engine: Engine, matchup: Matchup, settings: dict[str, float], games: int) -> str:
    """An agent plays these games in a process of its own, so it learns nothing for the run."""
    rules, seating = matchup
    spec = Spec(engine.specs[seating[0]].strategy, settings)
    specs = {one.label: one for one in (spec, *_OPPONENTS)}
    digits = ""
    job = Job(specs, 0, (rules,), move_timeout=engine.job.move_timeout, printed_lines=0)
    with ReferenceEngine(job) as reference:
        for game in range(games):
            opponents = [_OPPONENTS[game % 2].label] * (rules.players - 1)
            seats = (*opponents, spec.label) if game % 2 else (spec.label, *opponents)
            try:
                result = reference.result(Matchup(rules, seats), game)
            except Fault:
                return digits + _FAULT
            values = tuple(result.values[column.name] for column in _IN_THE_DIGITS)
            digits += f"{zlib.crc32(repr(values).encode()) % 256:02x}"
    return digits
