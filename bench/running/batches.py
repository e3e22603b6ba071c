"""Play one batch on any engine. The outcome is a pure function of the job and the batch."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bench.engines.engine import BatchTooLarge, Engine, Tallied
from bench.engines.job import FaultyGame
from bench.errors import EngineMismatchError, Stopped, UnrepeatableError
from bench.game.coaching import coaching_of
from bench.game.faults import Fault
from bench.game.table import deck
from bench.running.plan import Batch
from groundwork.labels import Seating
from reports.rows import Block, GameResult, Results
from reports.stats.tally import Tally

if TYPE_CHECKING:
    from bench.solver.decisions import Decisions
    from reports.guesses import GuessBlock, Guesses, Records
    from reports.stats.commands.course import Course
    from reports.stats.moments import Moments


class Keep(enum.Flag):
    """What a batch's outcome has beside its tally."""

    TALLY = 0
    ROWS = enum.auto()
    HABITS = enum.auto()
    COURSE = enum.auto()
    GUESSES = enum.auto()
    DECISIONS = enum.auto()

    @property
    def needs_guesses(self) -> bool:
        return bool(self & ~Keep.ROWS)


class Played(NamedTuple):
    """A batch's outcome: a tally, a fault, a refusal, or results that Python must finish."""

    batch: Batch
    tally: Tally | None = None
    block: Block | None = None
    """The rows, if they were asked for."""
    samples: Mapping[int, GameResult] = {}
    """By game, a few results, for a check on the reference engine."""
    fault: FaultyGame | None = None
    unfinished: Results | Tallied | None = None
    is_too_large: bool = False
    refusal: UnrepeatableError | EngineMismatchError | None = None
    is_checked: bool = False
    """Whether the reference engine has played the games, or checked them."""
    guesses: Guesses | None = None
    """Those of the `unfinished` games, if the guesses were recorded."""
    guess_block: GuessBlock | None = None
    habits: Moments | None = None
    course: Course | None = None
    decisions: Decisions | None = None
    """Those of the coached player."""
    sampled_guesses: Mapping[int, Records] = {}
    """Those of the `samples`, in a seating's first batch, if the guesses were recorded."""


def play_batches(engine: Engine, batches: list[Batch], keep: Keep) -> list[Played]:
    return [_play(engine, batch, keep) for batch in batches]


def _play(engine: Engine, batch: Batch, keep: Keep) -> Played:
    try:
        if not keep and (tallied := engine.tally(batch.matchup, batch.games)):
            if tallied.broken:
                return Played(batch, unfinished=tallied)
            return Played(batch, tallied.tally, samples=samples_of(tallied.sample))
        results, guesses = engine.play(batch.matchup, batch.games, keep.needs_guesses)
    except BatchTooLarge:
        return Played(batch, is_too_large=True)
    except Stopped:
        return Played(batch)
    except Fault as fault:
        return Played(batch, fault=engine.job.faulty_game(fault))
    except UnrepeatableError as refusal:
        return Played(batch, refusal=refusal)
    if len(results) < len(batch.games) or results.guesses.min() < 0:
        return Played(batch, unfinished=results, guesses=guesses)
    played = outcome(engine, batch, results, keep, guesses)
    return played._replace(is_checked=engine.leaves_to_the_reference(batch.matchup.seating))


def outcome(
    engine: Engine, batch: Batch, results: Results, keep: Keep, guesses: Guesses | None
) -> Played:
    """What a batch comes to, once all its games are finished."""
    games = batch.games
    numbers = np.arange(games.start, games.stop)
    block = Block(engine.job.seed, *batch.matchup, numbers, results)
    played = Played(batch, Tally.of(block), block if Keep.ROWS in keep else None, samples_of(block))
    if guesses is not None and Keep.DECISIONS in keep:
        played = played._replace(
            decisions=_decisions(engine, batch.matchup.seating, results, guesses)
        )
    return played if guesses is None else _with_guesses(engine, played, keep, guesses)


def samples_of(block: Block) -> dict[int, GameResult]:
    short_game = int(block.results.guesses[:64].argmin())
    rows = block.height - 1, short_game, 0, block.height // 2
    return {int(block.games[row]): block.results.row(row) for row in rows}


def _decisions(engine: Engine, seating: Seating, results: Results, guesses: Guesses) -> Decisions:
    from bench.solver.decisions import Decisions

    coachings = enumerate(map(coaching_of, engine.seated(seating)))
    [(seat, coaching)] = [(seat, coaching) for seat, coaching in coachings if coaching]
    return Decisions.of(guesses, results, seat, coaching)


def _with_guesses(engine: Engine, played: Played, keep: Keep, guesses: Guesses) -> Played:
    from reports.guesses import GuessBlock
    from reports.stats.commands.course import Course
    from reports.stats.commands.habits import tally_habits

    (rules, seating), games = played.batch
    block = None
    if Keep.GUESSES in keep:
        faces = [card.face for card in deck(rules)]
        agents = [seat for seat, spec in enumerate(engine.seated(seating)) if spec.is_agent]
        block = GuessBlock(
            engine.job.seed, rules, seating, games, faces, guesses.in_order(), agents
        )
    sampled = played.samples if games.start == 0 else {}
    return played._replace(
        guess_block=block,
        habits=tally_habits(guesses, rules.players) if Keep.HABITS in keep else None,
        course=Course.of(guesses, rules) if Keep.COURSE in keep else None,
        sampled_guesses={game: guesses.of_game(games.index(game)) for game in sampled},
    )
