"""`verify`: the kernel against the reference engine, move for move."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from bench.commands.verify_files import FileVerification, verify_files
from bench.engines.job import (
    MOVE_TIMEOUT,
    Job,
    Specs,
    catalog_with_agents,
    every_seating,
    named_specs,
)
from bench.engines.kernel import KernelEngine
from bench.errors import MISMATCH_ADVICE, EngineMismatchError, InputError
from bench.game.faults import Fault
from bench.game.limits import Count, checked_games, checked_rules
from bench.game.reference import Game
from bench.running.announcements import python_reason
from bench.running.lineups import line_up
from bench.running.runner import refuse_faults
from groundwork.command_lines import command_line, provenance
from groundwork.labels import Seating, versus
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import USUAL, Matchup, Rules, VariantKeywords
from groundwork.wording import counted, wrap
from reports.guesses import Facts, Records
from reports.rows import GameResult
from reports.stats.frames import AtATable, Figures
from reports.storage.files import ROW_SUFFIXES, Paths
from strategies import Catalog, Spec
from strategies.agents import Commands
from strategies.catalog import Source, SpecLike

_GAMES_AT_ONCE = 128
_NO_MOVE = 0, 0, False


@dataclass(frozen=True)
class Verification(AtATable):
    """How much the two engines agreed on."""

    seed: int
    table: Rules
    seatings: int
    games: int
    guesses: int
    runs_as: dict[str, str] = field(default_factory=dict, hash=False)
    made_by: str = ""

    def to_dict(self) -> Figures:
        counts = {"seatings": self.seatings, "games": self.games, "guesses": self.guesses}
        figures = {"seed": self.seed, **self.table.figures, **counts, "runs_as": self.runs_as}
        return {"agree": True, **figures, **provenance(self.made_by, {"json": True})}

    def __str__(self) -> str:
        return wrap(
            f"The kernel and the reference engine agree on every move: "
            f"{counted(self.guesses, 'guess', 'guesses')} in {counted(self.games, 'game')}, over "
            f"{counted(self.seatings, 'seating')} "
            f"({self.table.in_words}, seed {self.seed})."
        )


def verify(
    specs: Specs | Paths | None = None,
    *,
    games: Count = 20,
    seed: int | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Verification | FileVerification:
    """Play `games` games of every seating, mirrors included, on both engines.

    Given files or checkpoints in place of specs, play so many of their rows again.

    From three players on, those are too many: each two specs take turns round the table, and then
    all sit in a row, from each one on.

    Raises:
        EngineMismatchError: The engines differ. The message shows the first difference.
        FaultError: They agree, but a strategy broke the rules.
        RunError: A stored row differs from its game.
    """
    games = checked_games(games)
    catalog = catalog_with_agents(load, agent)
    rules = checked_rules(pairs, players, columns, variants)
    given: list[Any] = [specs] if isinstance(specs, SpecLike | os.PathLike) else list(specs or ())
    if files := [Path(one).expanduser() for one in given if _is_a_file(one, catalog)]:
        if len(files) < len(given) or seed is not None or rules != USUAL:
            raise InputError(
                f"{files[0]} has its own strategies, seed and table. Leave out the specs, "
                + Option("seed")
                + " and the flags of the table."
            )
        return verify_files(files, games, catalog, move_timeout, notify, progress)
    named = named_specs(catalog, given)
    job = Job.of(catalog, named, seed, rules)
    if limit := KernelEngine.cannot_play(job.rules):
        raise InputError(f"{limit}. Give a smaller " + Option("pairs") + ".")
    if job.rules.players > 1:
        line_up(list(job.specs), 2, [], mirror=True)  # refuses too many
    with KernelEngine(job, notify) as engine:
        return _verify(engine, named, games, notify, progress)


def _is_a_file(given: object, catalog: Catalog) -> bool:
    """A strategy's name wins over a file or folder that happens to have it."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    looks_like_one = given.lower().endswith((*ROW_SUFFIXES, ".txt")) or "/" in given
    return (looks_like_one or os.path.exists(given)) and not catalog.has(given.partition(":")[0])


def _seatings(specs: list[Spec], players: int) -> list[Seating]:
    """Seatings in which each spec has each seat, and follows each spec."""
    if players <= 2:
        return every_seating(specs, players)
    labels = [spec.label for spec in specs]
    in_a_row = [(*labels[start:], *labels[:start]) for start in range(len(labels))]
    patterns = [*every_seating(specs, 2), *in_a_row]
    return list(dict.fromkeys((pattern * players)[:players] for pattern in patterns))


def _verify(
    engine: KernelEngine, named: list[Spec], games: int, notify: Notify, progress: Progress
) -> Verification:
    job = engine.job
    for name in engine.why_python():
        notify(python_reason(engine, name))
    seatings = _seatings(named, job.rules.players)
    guesses = 0
    faults = []
    for index, seating in enumerate(seatings):
        try:
            for game, length in enumerate(_agreed_games(engine, job.matchup(seating), games), 1):
                guesses += length
                progress(index * games + game, len(seatings) * games)
        except Fault as fault:
            faults.append(job.faulty_game(fault))
    refuse_faults(faults)
    flags = {"games": games, "seed": job.seed, **job.rules.flags}
    return Verification(
        job.seed,
        job.rules,
        len(seatings),
        len(seatings) * games,
        guesses,
        engine.runs_as(),
        command_line("verify", job.specs, flags, job.load_flags.values()),
    )


def _agreed_games(engine: KernelEngine, matchup: Matchup, games: int) -> Iterable[int]:
    """The guesses in each game. Raises Fault at one that both engines break off."""
    for start in range(0, games, _GAMES_AT_ONCE):
        batch = range(start, min(start + _GAMES_AT_ONCE, games))
        results, guesses = engine.record_to_the_end(matchup, batch)
        assert guesses
        for row, number in enumerate(batch):
            game = engine.game(matchup, number)
            result = results.row(row) if results.guesses[row] >= 0 else None
            bailed_out = result is None and engine.explain_bailout(matchup, number)
            records = guesses.of_game(row)
            with game.supervised():
                difference = _first_difference(game, records, result, bool(bailed_out))
            if difference:
                raise EngineMismatchError(
                    f"The engines differ in game {number} of {versus(matchup.seating)}, "
                    f"{difference}\n" + MISMATCH_ADVICE + " To see the reference engine's game:\n  "
                    f"{engine.job.replay_command(matchup, number)}"
                )
            yield len(game.state.guesses)


def _first_difference(
    game: Game, records: Records, result: GameResult | None, bailed_out: bool
) -> str:
    """`result` is the kernel's, or None if it broke off. After a bailout, a run trusts Python."""

    def sides(where: str, kernel: str, reference: str) -> str:
        return f"{where}:\n  kernel:    {kernel}\n  reference: {reference}"

    def describe(first: int, second: int, passed: int) -> str:
        if first == second or max(first, second) >= len(game.state.cards):
            return "no guess (a fault, or the game is over)"
        cards = (f"{game.state.cards[at].face} at position {at}" for at in (first, second))
        return ("passes with " if passed else "turns ") + " and ".join(cards)

    passes = [Facts.of(code).passed for code in records["facts"].tolist()]
    moves = zip(records["first"].tolist(), records["second"].tolist(), passes, strict=True)
    try:
        for index, guess in enumerate(game.play()):
            ours = (guess.first, guess.second, guess.passed)
            theirs = next(moves, _NO_MOVE)
            if bailed_out and max(theirs[:2]) >= len(game.state.cards):
                game.result()
                return ""
            if ours != theirs:
                return sides(f"at guess {index + 1}", describe(*theirs), describe(*ours))
    except Fault as fault:
        if result is None:
            raise
        return sides(f"at guess {len(game.state.guesses) + 1}", "no fault", str(fault))
    if result == game.result():
        return ""
    return sides(
        "in its result", result.in_words() if result else "a fault", game.result().in_words()
    )
