"""Play a sample of stored rows again, to see whether today's code makes the same games."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bench.engines.engine import ReferenceEngine
from bench.engines.job import Job
from bench.game.faults import Fault
from groundwork.labels import Seating, versus
from groundwork.rules import Matchup, Rules
from reports.rows import NO_GAME, Block, GameResult
from strategies import Catalog

_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


class Row(NamedTuple):
    rules: Rules
    seed: int
    seating: Seating
    game: int
    result: GameResult

    def identity(self) -> tuple[Rules, int, Seating, int]:
        return self.rules, self.seed, self.seating, self.game

    @property
    def name(self) -> str:
        return f"game {self.game} of {versus(self.seating)} (seed {self.seed})"


class Replayed(NamedTuple):
    row: Row
    outcome: GameResult | Fault
    job: Job

    @property
    def agrees(self) -> bool:
        """On all the statistics that the stored row has."""
        outcome = self.outcome
        return (
            isinstance(outcome, GameResult)
            and self.row.result.values.items() <= outcome.values.items()
        )


def sample(blocks: Iterable[Block], games: int) -> list[Row]:
    """So many rows of each seating, from all over. The order of the blocks makes no difference."""
    kept: dict[Matchup, dict[tuple[int, int, str], Row]] = {}
    for whole in blocks:
        if whole.seed is None:
            continue
        block = whole.only(whole.games != NO_GAME)
        ranks = (block.games.astype(np.uint64) + np.uint64(whole.seed)) * _SCRAMBLER
        lowest = np.argpartition(ranks, games)[:games] if games < len(ranks) else range(len(ranks))
        rows = kept.setdefault(block.matchup, {})
        for index in lowest:
            game = int(block.games[index])
            row = Row(block.rules, whole.seed, block.seating, game, block.results.row(index))
            rows[int(ranks[index]), whole.seed, row.result.in_words()] = row
        kept[block.matchup] = {key: rows[key] for key in sorted(rows)[:games]}
    return sorted((row for rows in kept.values() for row in rows.values()), key=Row.identity)


def replayed(rows: list[Row], catalog: Catalog, move_timeout: float) -> Iterator[Replayed]:
    """The reference engine plays them. `rows` are sorted."""
    for rules, of_table in itertools.groupby(rows, key=lambda row: row.rules):
        group = list(of_table)
        labels = dict.fromkeys(label for row in group for label in row.seating)
        specs = {label: catalog.spec(label) for label in labels}
        job = Job.of(catalog, specs.values(), 0, rules, move_timeout)
        for seed, of_seed in itertools.groupby(group, key=lambda row: row.seed):
            seeded = replace(job, seed=seed, printed_lines=0)
            with ReferenceEngine(seeded) as engine:
                for row in of_seed:
                    seating = tuple(specs[label].label for label in row.seating)
                    try:
                        yield Replayed(
                            row, engine.result(Matchup(rules, seating), row.game), seeded
                        )
                    except Fault as fault:
                        yield Replayed(row, fault, seeded)
